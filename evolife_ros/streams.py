"""The last few messages of a topic, taken from DDS only when they are asked for."""

import threading
import time
from collections import deque
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan

from evolife.mapping.frames import seconds
from evolife.perception import images
from evolife_ros.calls import wait_until
from evolife_ros.inbox import Inbox
from evolife_ros.node import LATCHED, Node

KEPT = 15  # half a second of a camera, for one that lags behind the other
# How many wait while nobody asks. Whoever needs one of these waits for it, and then gets them all.
WAITING = {Image: 1, CompressedImage: 1, CameraInfo: 3, LaserScan: 3}
STOPPED_CLOCK = 10.0  # more seconds on the wall, after which silence counts whatever the clock says


class Age:
    """How long a stamp has stood still. It is stale only if both clocks say so, because a
    simulator's may run much faster or slower than the wall's."""

    def __init__(self, node: Node, limit: float | None = None) -> None:
        self._node, self._limit = node, limit or node.config.sensor_timeout
        self._stamp: float | None = None
        self._changed_at = 0.0

    def see(self, stamp: float) -> None:
        if stamp != self._stamp:
            self._stamp, self._changed_at = stamp, self._node.peers.uptime

    @property
    def stale(self) -> bool:
        if self._stamp is None:
            return True
        on_wall = self._node.peers.uptime - self._changed_at
        on_robot = abs(self._node.now() - self._stamp)
        return on_wall > STOPPED_CLOCK + self._limit or min(on_wall, on_robot) > self._limit


class Stream:
    def __init__(self, node: Node, kind: Any, topic: str, latched: bool = False) -> None:
        self.topic, self.kind, self._age = topic, kind, Age(node)
        self._recent: deque[tuple[float, Any]] = deque(maxlen=1 if latched else KEPT)
        self._lock, self._inbox = threading.Lock(), None
        if latched:
            node.create_subscription(kind, topic, self._keep, LATCHED)
        else:
            self._inbox = Inbox(node, kind, topic, WAITING.get(kind, KEPT))

    def catch_up(self) -> None:
        with self._lock:
            for message in self._inbox.take() if self._inbox else ():
                self._keep(message)

    def newest_first(self, arrived_after: float = 0.0) -> list[Any]:
        self.catch_up()
        return [message for at, message in reversed(list(self._recent)) if at >= arrived_after]

    def latest(self) -> Any:
        return wait_until(self.newest_first, f"a message on {self.topic}")[0]

    def at(self, moment: float) -> Any:
        return images.at(self.newest_first(), moment)

    def trouble(self) -> str:
        self.catch_up()
        return f"Nothing new comes on {self.topic}." if self._age.stale else ""

    def _keep(self, message: Any) -> None:
        self._recent.append((time.monotonic(), message))
        self._age.see(seconds(message.header.stamp))
