"""The worlds and the story that ship with EvoLife."""
