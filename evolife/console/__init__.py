"""The operator console, and the queue of tasks that it, the terminal and MCP share."""
