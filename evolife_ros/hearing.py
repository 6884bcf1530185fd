"""Fast DDS can leave a node deaf if the one before it was killed. Another start cures that."""

import os

from evolife_ros import graph
from evolife_ros.msg import Pulse
from evolife_ros.node import Node
from evolife_ros.peers import BEAT, DEAD, PULSE_QOS

DEAF = "It has found other nodes, and hears none of them."


class Hearing:
    """Make it once the node publishes its own pulse."""

    def __init__(self, node: Node) -> None:
        self._node, self._unheard_for = node, 0.0
        self._listening = node.create_subscription(Pulse, graph.PULSE, self._hear, PULSE_QOS)
        node.peers.on_beat.append(self._check)

    def trouble(self) -> str:
        return DEAF * (self._unheard_for > 0)

    def _hear(self, pulse: Pulse) -> None:
        if self._listening and pulse.node != self._node.get_name():
            self._node.destroy_subscription(self._listening)
            self._listening, self._unheard_for = None, 0.0

    def _check(self) -> None:
        unheard = self._listening and self._node.count_publishers(self._listening.topic_name) > 1
        self._unheard_for = self._unheard_for + BEAT if unheard else 0.0
        if self._unheard_for > DEAD:
            self._node.get_logger().fatal(f"{DEAF} It must be started again.")
            os._exit(1)
