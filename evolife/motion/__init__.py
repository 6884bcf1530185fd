"""Driving routes through the base."""
