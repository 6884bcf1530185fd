"""The working map, routes across it and candidates to drive to."""
