"""Our own work, timed beside baselines."""
