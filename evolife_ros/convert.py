"""Core values to ROS messages and back.

Each of our messages mirrors the dataclass of the same name, field for field, so one walk over a
message's fields converts them all. Only the standard types need code of their own.
"""

import array
import importlib
import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from cv_bridge import CvBridge
from geometry_msgs import msg as geometry
from nav_msgs.msg import OccupancyGrid
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CompressedImage, Image

from evolife.agent.results import Decision, Outcome
from evolife.agent.steering import Reply
from evolife.geometry import Array, Pose
from evolife.mapping.grid import Grid
from evolife.memory.records import (
    Event,
    Exchange,
    Fact,
    Place,
    Query,
    Recollection,
    Rule,
    Scene,
    SkillLog,
    SkillUses,
    SkillVersion,
    Thing,
    Zone,
)
from evolife.motion.service import Move
from evolife.perception.coverage import Coverage
from evolife.perception.frame import Box, Frame, Lens
from evolife.perception.objects import Body, Sighting
from evolife.perception.service import Check, Keyframe, View
from evolife.perception.spotting import Embedding, Sought
from evolife.perception.veil import Veil
from evolife.ports import Props
from evolife.waypoints.candidates import Candidate
from evolife.waypoints.goals import Goal
from evolife.waypoints.routes import Route
from evolife.waypoints.service import Overview

MIRRORED = {
    kind.__name__: kind
    for kind in (
        *(Body, Box, Candidate, Check, Decision, Exchange, Frame, Goal, Keyframe, Lens, Move),
        *(Outcome, Overview, Place, Recollection, Route, Sighting, Thing, View),
        *(Embedding, Event, Fact, Props, Query, Reply, Rule, Scene, Sought, Veil, Zone),
        *(Coverage, SkillLog, SkillUses, SkillVersion),
    )
}


def stamp_at(time: float) -> Time:
    whole, nanoseconds = divmod(round(time * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def pose_message(pose: Pose) -> geometry.Pose:
    turn = geometry.Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2))
    position = geometry.Point(x=float(pose.x), y=float(pose.y))
    return geometry.Pose(position=position, orientation=turn)


def pose_of(message: geometry.Pose) -> Pose:
    return Pose(message.position.x, message.position.y, _yaw(message.orientation))


def planar(transform: geometry.Transform) -> Pose:
    return Pose(transform.translation.x, transform.translation.y, _yaw(transform.rotation))


def _yaw(q: geometry.Quaternion) -> float:
    return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))


def transform_message(matrix: Array) -> geometry.Transform:
    x, y, z, w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
    shift = geometry.Vector3(**dict(zip("xyz", matrix[:3, 3].tolist(), strict=True)))
    return geometry.Transform(translation=shift, rotation=geometry.Quaternion(x=x, y=y, z=z, w=w))


def matrix_of(transform: geometry.Transform) -> Array:
    q, shift, matrix = transform.rotation, transform.translation, np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix


def stamped(parent: str, child: str, matrix: Array, stamp: Time) -> geometry.TransformStamped:
    message = geometry.TransformStamped(child_frame_id=child, transform=transform_message(matrix))
    message.header.frame_id, message.header.stamp = parent, stamp
    return message


def grid_message(grid: Grid) -> OccupancyGrid:
    message = OccupancyGrid(data=array.array("b", grid.cells.tobytes()))
    message.info.height, message.info.width = grid.cells.shape
    message.info.resolution, message.info.origin = grid.resolution, pose_message(grid.origin)
    return message


def grid_of(message: OccupancyGrid) -> Grid:
    info = message.info
    cells = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
    return Grid(cells, round(info.resolution, 6), pose_of(info.origin))  # it travels as float32


def image_message(image: Array) -> Image:
    return CvBridge().cv2_to_imgmsg(image, "rgb8" if image.ndim == 3 else "passthrough")


def _polygon_message(points: Array) -> geometry.Polygon:
    return geometry.Polygon(points=[geometry.Point32(x=x, y=y) for x, y in points.tolist()])


STANDARD: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    geometry.Pose: (pose_message, pose_of),
    geometry.Transform: (transform_message, matrix_of),
    geometry.Point: (
        lambda point: geometry.Point(**dict(zip("xyz", point.tolist(), strict=True))),
        lambda message: np.array([message.x, message.y, message.z]),
    ),
    geometry.Polygon: (
        _polygon_message,
        lambda message: np.array([(p.x, p.y) for p in message.points]).reshape(-1, 2),
    ),
    OccupancyGrid: (grid_message, grid_of),
    Image: (image_message, CvBridge().imgmsg_to_cv2),
    CompressedImage: (
        lambda data: CompressedImage(format="jpeg", data=array.array("B", data)),
        lambda message: bytes(message.data),
    ),
}
PRIMITIVES: dict[str, type] = {
    "double": float,
    "float": float,
    "int32": int,
    "uint32": int,
    "boolean": bool,
}


def fill(message: Any, *values: Any) -> Any:
    """Sets a message's first fields, in order."""
    fields = message.get_fields_and_field_types().items()
    for (name, kind), value in zip(fields, values, strict=False):
        setattr(message, name, to_message(value, kind))
    return message


def to_message(value: Any, kind: str) -> Any:
    """`kind` is a field's type as rosidl spells it, such as sequence<evolife_ros/Place>."""
    if item := re.fullmatch(r"sequence<(.+)>", kind):
        return [to_message(one, item[1]) for one in value]
    if kind == "string":  # a model can write half a surrogate pair, which DDS cannot carry
        return value.encode(errors="replace").decode().replace("\0", "")
    if kind in PRIMITIVES:
        return PRIMITIVES[kind](value)
    message_type = _message_type(kind)
    if message_type in STANDARD:
        return STANDARD[message_type][0](value)
    names = message_type.get_fields_and_field_types()
    return fill(message_type(), *(getattr(value, name) for name in names))


def from_message(message: Any) -> Any:
    if isinstance(message, list | array.array):
        return [from_message(one) for one in message]
    if type(message) in STANDARD:
        return STANDARD[type(message)][1](message)
    if mirror := MIRRORED.get(type(message).__name__):
        return mirror(**fields_of(message))
    return message


def fields_of(message: Any) -> dict[str, Any]:
    names = message.get_fields_and_field_types()
    return {name: from_message(getattr(message, name)) for name in names}


@cache
def _message_type(kind: str) -> Any:
    package, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)
