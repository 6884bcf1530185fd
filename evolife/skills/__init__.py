"""Skills: cards that run as one decision, and the learners that write them from traces."""
