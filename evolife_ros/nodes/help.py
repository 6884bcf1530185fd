"""The help node."""

from concurrent.futures import ThreadPoolExecutor

from evolife.help.service import HelpService
from evolife_ros import interfaces
from evolife_ros.node import Node
from evolife_ros.person import TopicPerson


def build(node: Node) -> None:
    # Two threads, so that a new question need not wait for one that its task has abandoned.
    node.serve(HelpService(TopicPerson(node)), interfaces.HELP, ThreadPoolExecutor(2))
