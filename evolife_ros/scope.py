"""Which names in the ROS graph are this robot's."""

from rclpy.node import Node


def is_ours(node: Node, name: str) -> bool:
    """Those under its namespace. With none, only top-level names: the rest may be other robots'."""
    namespace = node.get_namespace()
    return name.count("/") == 1 if namespace == "/" else name.startswith(f"{namespace}/")
