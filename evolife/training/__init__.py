"""Training a model on skill edits, or on the planner's use of memory."""
