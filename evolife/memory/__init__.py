"""Scenes, places, objects, facts and events, for each site, in one SQLite file."""
