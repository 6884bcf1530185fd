"""Occupancy grids, scans, routes on them and matching between them."""
