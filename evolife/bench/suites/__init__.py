"""Seeded floors, and the tasks on them."""
