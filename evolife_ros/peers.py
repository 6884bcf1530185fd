"""The other nodes' signs of life. DDS takes 20 s to notice that one was killed."""

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from evolife.errors import Failure
from evolife_ros import graph
from evolife_ros.msg import Pulse

BEAT = 0.2  # seconds
QUIET = 1.5  # seconds; an idle node sends a pulse in each
DEAD = 10.0  # seconds of silence; a long search can hold a node's threads up
PULSE_QOS = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)  # never held back
STEADY = Clock(clock_type=ClockType.STEADY_TIME)


class Peers:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._latest: dict[str, Pulse] = {}
        self._heard_at: dict[str, float] = {}
        # Counted in beats, so that a stall of this node is not taken for the silence of another.
        self.uptime = 0.0
        # One timer serves them all, since each would wake the node.
        self.on_beat: list[Callable[[], object]] = []
        node.create_timer(BEAT, self._beat, clock=STEADY)

    def listen(self) -> None:
        self._node.create_subscription(Pulse, graph.PULSE, self._hear, PULSE_QOS)

    def latest(self, name: str) -> Pulse:
        return self._latest.get(name) or Pulse()

    def silence(self, name: str) -> float:
        return self.uptime - self._heard_at.get(name, 0.0)

    def died_mid_goal(self, name: str, limit: float) -> bool:
        return self.latest(name).busy and self.silence(name) > limit + BEAT / 2

    def watch(self, name: str) -> Callable[[], None]:
        """A check that fails once the node that runs now has died. Call it from a worker."""
        # One that is quiet may have been started again, and must not be taken for its old self.
        deadline = time.monotonic() + DEAD / 2
        while self.latest(name).node and self.silence(name) > QUIET and time.monotonic() < deadline:
            time.sleep(BEAT / 4)
        instance = self.latest(name).instance

        def check() -> None:
            if instance and (self.latest(name).instance != instance or self.silence(name) > DEAD):
                raise died(name)

        return check

    def _hear(self, pulse: Pulse) -> None:
        self._latest[pulse.node], self._heard_at[pulse.node] = pulse, self.uptime

    def _beat(self) -> None:
        self.uptime += BEAT
        for callback in self.on_beat:
            callback()


def died(name: str) -> Failure:
    return Failure("unavailable", f"The {name} node died, or cannot be reached.")
