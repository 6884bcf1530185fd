"""Every reason for the robot to stand still, watched from the motion node's spinning thread."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped

from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife_ros.brake import Brake
from evolife_ros.calls import wait_until
from evolife_ros.halt import HALTED, Halt
from evolife_ros.node import LATCHED, Node
from evolife_ros.peers import died
from evolife_ros.sensors import RosSensors

PERCEPTION_SILENCE = 3.0  # seconds
GRACE = 3.0  # seconds that a move waits for a node or a sensor that is just starting
DISCOVERY = 12.0  # seconds that DDS may take to bring static TF to a node that has just started
BRAKE_FOR = 2.0  # seconds, after which Nav2 is free for other programs again
DISCOVER_EVERY = 3.0  # seconds between looks for new actions; a halt looks on every beat


def brake_if_motion_dies(node: Node) -> None:
    """For another node, since Nav2 drives on when its client has gone."""
    brake, peers, limit = Brake(node), node.peers, node.config.node_timeout

    def watch() -> None:
        if peers.died_mid_goal("motion", limit) and peers.silence("motion") < limit + BRAKE_FOR:
            brake.pull()

    peers.listen()
    peers.on_beat.append(watch)


class Guard:
    def __init__(self, node: Node, sensors: RosSensors) -> None:
        self._node, self._sensors, self._brake = node, sensors, Brake(node)
        self._moving: Cancel | None = None
        self._spread = self._discover_at = 0.0
        self._halt = Halt(node, self._enforce)
        node.create_subscription(PoseWithCovarianceStamped, "amcl_pose", self._on_amcl, LATCHED)
        node.peers.on_beat += [self._enforce, self._discover]

    def cause(self) -> Failure | None:
        peers = self._node.peers
        if self._halt.on:
            return HALTED
        if peers.died_mid_goal("planner", self._node.config.node_timeout):
            return died("planner")
        if not peers.latest("perception").node or peers.silence("perception") > PERCEPTION_SILENCE:
            return died("perception")
        if not peers.latest("memory").node:  # it has the keep-out zones
            return died("memory")
        if self._spread > self._node.config.lost_beyond:
            lost = f"Localisation is lost: AMCL is unsure by {self._spread:.1f} m."
            return Failure("unavailable", lost)
        trouble = self._sensors.trouble() or peers.latest("perception").trouble
        return Failure("unavailable", trouble) if trouble else None

    def guarded(self, move: Callable[..., Any]) -> Callable[..., Any]:
        def run(cancel: Cancel, **goal: Any) -> Any:
            grace = max(GRACE, DISCOVERY - self._node.peers.uptime)
            with suppress(Failure):
                wait_until(lambda: cancel.due or self.cause() in (None, HALTED), "", grace)
            self._moving = cancel
            try:
                if cause := self.cause():
                    cancel.request(cause)
                    cancel.check()
                return move(cancel=cancel, **goal)
            finally:
                self._moving = None

        return run

    def _enforce(self) -> None:
        """Brakes by itself, since the worker may be waiting for the very thing that has failed."""
        moving = self._moving
        if moving and (cause := self.cause()):
            moving.request(cause)
        if self._halt.on:
            self._brake.pull_all()
        elif moving and moving.due:
            self._brake.pull()

    def _discover(self) -> None:
        """On a beat, since a timer of its own would wake the node."""
        if self._node.peers.uptime >= self._discover_at:
            self._discover_at = self._node.peers.uptime + DISCOVER_EVERY
            self._brake.discover()

    def _on_amcl(self, message: PoseWithCovarianceStamped) -> None:
        covariance = message.pose.covariance
        self._spread = math.sqrt(max(covariance[0], covariance[7], 0))
