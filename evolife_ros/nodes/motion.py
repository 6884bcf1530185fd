"""The motion node."""

from evolife.motion.service import MotionService
from evolife_ros import interfaces
from evolife_ros.clients import remote
from evolife_ros.nav2 import Nav2Base
from evolife_ros.node import Node
from evolife_ros.sensors import RosSensors


def build(node: Node) -> None:
    waypoints = remote(node, "waypoints", interfaces.WAYPOINTS)
    service = MotionService(Nav2Base(node), RosSensors(node), waypoints)
    for name, kind in interfaces.MOTION.items():
        node.serve_action(name, kind, getattr(service, name))
