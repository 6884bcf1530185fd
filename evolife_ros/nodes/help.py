"""The help node. Having the least to do, it also brakes for a motion node that has died."""

from concurrent.futures import ThreadPoolExecutor

from evolife.help.service import HelpService
from evolife_ros import interfaces
from evolife_ros.nav2 import Brake
from evolife_ros.node import Node
from evolife_ros.peers import every_beat
from evolife_ros.person import TopicPerson

BRAKE_FOR = 2.0  # seconds, after which Nav2 is free for other programs again


def build(node: Node) -> None:
    # Two threads, so that a new question need not wait for one that its task has abandoned.
    node.serve(HelpService(TopicPerson(node)), interfaces.HELP, ThreadPoolExecutor(2))
    brake, peers, limit = Brake(node), node.peers, node.config.node_timeout

    def watch_motion() -> None:
        if peers.died_mid_goal("motion", limit) and peers.silence("motion") < limit + BRAKE_FOR:
            brake.pull()

    peers.listen()
    every_beat(node, watch_motion)
