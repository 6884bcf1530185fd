"""A subscription that never wakes its node, since rclpy takes a millisecond each time."""

from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy


class NeverRun(ReentrantCallbackGroup):
    """A callback group whose members stay out of the executor's wait set."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Inbox:
    """DDS keeps the newest `depth` messages, undecoded, until they are taken."""

    def __init__(self, node: Node, kind: Any, topic: str, depth: int) -> None:
        # Reliable delivery holds every later message back for up to 3 s after one is lost.
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._kind, self._depth = kind, depth
        self._handle = node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=NeverRun()
        ).handle

    def take(self) -> Iterator[Any]:
        """The oldest first. It ends even if they come faster than they are taken."""
        for _ in range(self._depth + 1):
            with self._handle:
                taken = self._handle.take_message(self._kind, False)
            if taken is None:
                return
            yield taken[0]
