"""Sites, places and objects in one SQLite file."""
