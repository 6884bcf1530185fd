"""The embedded simulator. It knows ground truth, so the agent may not import it."""
