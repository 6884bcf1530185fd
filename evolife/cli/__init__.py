"""The evolife command."""
