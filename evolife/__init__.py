"""Tell a robot where to go in words. It asks when unsure, and remembers tomorrow."""
