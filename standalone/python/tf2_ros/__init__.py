"""A stand-in for tf2_ros: only the calls that EvoLife makes."""

import bisect
import threading
from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from tf2_msgs.msg import TFMessage

CACHE_NANOSECONDS = 10 * 10**9
DYNAMIC = QoSProfile(depth=100)
STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
Rigid = tuple[np.ndarray, np.ndarray]  # a translation, and a quaternion as (x, y, z, w)
IDENTITY: Rigid = (np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0]))


class TransformException(Exception):
    pass


class Buffer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._parents: dict[str, str] = {}
        self._static: dict[str, Rigid] = {}
        self._history: dict[str, deque[tuple[int, Rigid]]] = {}

    def set_transform(self, message: TransformStamped, authority: str) -> None:
        time = Time.from_msg(message.header.stamp).nanoseconds
        with self._lock:
            self._parents[message.child_frame_id] = message.header.frame_id
            history = self._history.setdefault(message.child_frame_id, deque())
            bisect.insort(history, (time, _rigid(message)), key=lambda entry: entry[0])
            while history[0][0] < history[-1][0] - CACHE_NANOSECONDS:
                history.popleft()

    def set_transform_static(self, message: TransformStamped, authority: str) -> None:
        with self._lock:
            self._parents[message.child_frame_id] = message.header.frame_id
            self._static[message.child_frame_id] = _rigid(message)

    def lookup_transform(self, target_frame: str, source_frame: str, time: Time) -> Any:
        """At time zero, the latest moment that every link on the way has data for."""
        with self._lock:
            up, down = self._ancestors(source_frame), self._ancestors(target_frame)
            if up[-1] != down[-1]:
                raise TransformException(f"{source_frame} is not connected to {target_frame}")
            up, down = [f for f in up if f not in down], [f for f in down if f not in up]
            newest = [self._history[f][-1][0] for f in up + down if f not in self._static]
            when = time.nanoseconds or min(newest, default=0)
            shift, turn = _compose(_invert(self._chain(down, when)), self._chain(up, when))
        found = TransformStamped(child_frame_id=source_frame)
        found.header.frame_id, found.header.stamp = target_frame, Time(nanoseconds=when).to_msg()
        found.transform.translation = Vector3(**dict(zip("xyz", shift.tolist(), strict=True)))
        found.transform.rotation = Quaternion(**dict(zip("xyzw", turn.tolist(), strict=True)))
        return found

    def _ancestors(self, frame: str) -> list[str]:
        frames = [frame]
        while frames[-1] in self._parents and self._parents[frames[-1]] not in frames:
            frames.append(self._parents[frames[-1]])
        return frames

    def _chain(self, frames: list[str], when: int) -> Rigid:
        total = IDENTITY
        for frame in frames:
            total = _compose(self._static.get(frame) or self._interpolate(frame, when), total)
        return total

    def _interpolate(self, frame: str, when: int) -> Rigid:
        history = self._history[frame]
        if not history[0][0] <= when <= history[-1][0]:
            raise TransformException(f"Looking up {frame} would need extrapolation")
        index = bisect.bisect_left(history, when, key=lambda entry: entry[0])
        after, (shift, turn) = history[index]
        if after == when:
            return shift, turn
        before, (old_shift, old_turn) = history[index - 1]
        share = (when - before) / (after - before)
        turn = old_turn + share * (np.copysign(1, turn @ old_turn) * turn - old_turn)
        return old_shift + share * (shift - old_shift), turn / np.linalg.norm(turn)


class TransformBroadcaster:
    topic, qos = "/tf", DYNAMIC

    def __init__(self, node: Any) -> None:
        self._publisher = node.create_publisher(TFMessage, self.topic, self.qos)

    def sendTransform(self, transform: TransformStamped | list[TransformStamped]) -> None:
        transforms = transform if isinstance(transform, list) else [transform]
        self._publisher.publish(TFMessage(transforms=transforms))


class StaticTransformBroadcaster(TransformBroadcaster):
    topic, qos = "/tf_static", STATIC


def _rigid(message: TransformStamped) -> Rigid:
    t, q = message.transform.translation, message.transform.rotation
    return np.array([t.x, t.y, t.z]), np.array([q.x, q.y, q.z, q.w])


def _multiply(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    x, y, z, w = a
    return np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]]) @ b


def _rotate(turn: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return _multiply(_multiply(turn, np.append(vector, 0)), turn * (-1, -1, -1, 1))[:3]


def _compose(outer: Rigid, inner: Rigid) -> Rigid:
    return outer[0] + _rotate(outer[1], inner[0]), _multiply(outer[1], inner[1])


def _invert(rigid: Rigid) -> Rigid:
    turn = rigid[1] * (-1, -1, -1, 1)
    return -_rotate(turn, rigid[0]), turn
