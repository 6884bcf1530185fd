"""The planner node."""

from evolife.agent.loop import Agent
from evolife_ros.action import Task
from evolife_ros.clients import remote_services
from evolife_ros.node import Node


def build(node: Node) -> None:
    agent = Agent(remote_services(node), node.config)
    node.serve_action("task", Task, agent.run)
