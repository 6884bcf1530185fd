"""TF, read only when it is asked for, and begun anew when the clock has been set back."""

import threading

from builtin_interfaces.msg import Time as Stamp
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException

from evolife.mapping.frames import seconds
from evolife_ros.inbox import Inbox
from evolife_ros.node import Node

KEPT = 300  # messages: a second or more of a busy robot's
STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SET_BACK = 0.1  # seconds
FUTURE = 5.0  # seconds, and more than SLAM or AMCL postdates by


class Transforms:
    def __init__(self, node: Node) -> None:
        self._node, self._lock, self._buffer = node, threading.Lock(), Buffer()
        self._static: dict[str, TransformStamped] = {}
        self._read_at = 0.0
        self._inbox = Inbox(node, TFMessage, "/tf", KEPT)
        node.create_subscription(TFMessage, "/tf_static", self._keep_static, STATIC)

    def lookup(self, to: str, frame: str, stamp: Stamp | None = None) -> TransformStamped | None:
        """At `stamp`, or else the latest."""
        moment = Time.from_msg(stamp) if stamp else Time()
        with self._lock:
            self._catch_up()
            try:
                return self._buffer.lookup_transform(to, frame.lstrip("/"), moment)
            except TransformException:
                return None

    def _catch_up(self) -> None:
        """tf2 would take what it had from before the clock's jump for the latest, for good."""
        before, self._read_at = self._read_at, self._node.now()
        if set_back := self._read_at < before - SET_BACK:
            self._buffer = Buffer()
            for transform in self._static.values():
                self._buffer.set_transform_static(transform, "")
        latest = self._read_at + (0 if set_back else FUTURE)
        for transform in (one for message in self._inbox.take() for one in message.transforms):
            if seconds(transform.header.stamp) <= latest:
                self._buffer.set_transform(transform, "")

    def _keep_static(self, message: TFMessage) -> None:
        with self._lock:
            for transform in message.transforms:
                self._static[transform.child_frame_id] = transform
                self._buffer.set_transform_static(transform, "")
