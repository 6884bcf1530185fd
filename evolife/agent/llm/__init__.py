"""The planner that asks a model: what it is sent, and how its replies are read."""
