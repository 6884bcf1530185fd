"""The decision loop, its tools and its planners."""
