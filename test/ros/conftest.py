import importlib.util

# `make test` always has ROS. A bare `pytest` without it runs the rest.
collect_ignore_glob = [] if importlib.util.find_spec("rclpy") else ["*"]
