"""The console node."""

from evolife.console.server import Console
from evolife_ros.node import Node
from evolife_ros.robot import RosRobot


def build(node: Node) -> None:
    console = node.at_exit.enter_context(Console(RosRobot(node)))
    print(console.announcement, flush=True)  # not logged, since /rosout would spread the token
