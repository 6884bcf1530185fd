"""Stories, scores and reports. They know ground truth, so the agent may not import them."""
