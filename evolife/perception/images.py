"""A camera's ROS messages as one frame. They may come from rclpy or from a bag."""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from evolife.errors import Failure
from evolife.geometry import Array, Pose
from evolife.mapping.frames import seconds
from evolife.perception.frame import Frame, Lens

SAME_MOMENT = 0.05  # seconds
COLOURS = {  # channels, and the conversion to RGB
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
}
DEPTHS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}  # metres a unit
DEPTH_HEADER = struct.Struct("<iff")  # of compressedDepth: a format, and two numbers for floats


def at(messages: Iterable[Any], moment: float) -> Any:
    """The one that was taken at that moment, if there is one."""
    gaps = {abs(seconds(message.header.stamp) - moment): message for message in messages}
    return gaps[min(gaps)] if gaps and min(gaps) <= SAME_MOMENT else None


def assemble(
    colour: Any,
    depth: Any,
    infos: Sequence[Any],
    base_frame: str,
    in_map: Callable[[str], Array | None],
) -> Frame | None:
    """None until `in_map` knows the frames. `infos` has depth's too, unless that is aligned."""
    depth_frame = (depth if infos[1:] else colour).header.frame_id
    camera, sensor, base = map(in_map, (colour.header.frame_id, depth_frame, base_frame))
    if camera is None or sensor is None or base is None:
        return None
    rgb, metres, stamp = rgb_of(colour), metres_of(depth), depth.header.stamp
    pose = Pose.of(base)
    frame = Frame(seconds(stamp), rgb, metres, lens_of(infos[0], rgb), camera, pose)
    aligned = _registered(frame, infos[1], sensor) if infos[1:] else _resized(metres, rgb)
    return replace(frame, depth=aligned)


def rgb_of(message: Any) -> Array:
    if hasattr(message, "format"):
        image = cv2.cvtColor(_decompressed(message.data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
        # A publisher that says so has put red first in the file.
        return image[..., ::-1].copy() if message.format.endswith("compressed rgb8") else image
    if message.encoding not in COLOURS:
        raise _unusable(f"Colour is {message.encoding}, and must be {', '.join(COLOURS)}.")
    channels, conversion = COLOURS[message.encoding]
    image = _pixels(message, "u1", channels)
    return image.copy() if conversion is None else cv2.cvtColor(image, conversion)


def metres_of(message: Any) -> Array:
    """With 0 wherever there is no reading."""
    compressed = hasattr(message, "format")
    encoding = message.format.partition(";")[0] if compressed else message.encoding
    if encoding not in DEPTHS:
        raise _unusable(f"Depth is {encoding}, and must be 16UC1 or 32FC1.")
    kind, unit = DEPTHS[encoding]
    values = _compressed_depth(message, kind) if compressed else _pixels(message, kind, 1)[..., 0]
    return np.nan_to_num(values.astype(np.float32) * unit, nan=0, posinf=0, neginf=0).clip(0)


def lens_of(info: Any, image: Array) -> Lens:
    """For an image that may have been scaled since its calibration."""
    fx, _, cx, _, fy, cy, *_ = map(float, info.k)
    if not (fx > 0 and fy > 0):
        raise _unusable("The camera's CameraInfo holds no calibration.")
    height, width = image.shape[:2]
    across, down = width / (info.width or width), height / (info.height or height)
    return Lens(fx * across, fy * down, (cx + 0.5) * across - 0.5, (cy + 0.5) * down - 0.5)


def _pixels(message: Any, kind: str, channels: int) -> Array:
    item = np.dtype((">" if message.is_bigendian else "<") + kind)
    strides = (message.step, channels * item.itemsize, item.itemsize)
    row = message.width * strides[1]
    if not 0 < row <= message.step or not 0 < message.height * message.step <= len(message.data):
        raise _unusable(f"A {message.encoding} image has less data than its size needs.")
    return np.ndarray((message.height, message.width, channels), item, message.data, 0, strides)


def _decompressed(data: Any, flags: int) -> Array:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if len(data) else None
    if image is None:
        raise _unusable("A compressed image is not JPEG or PNG, or is damaged.")
    return image


def _compressed_depth(message: Any, kind: str) -> Array:
    if not message.format.endswith(("compressedDepth", "compressedDepth png")):
        raise _unusable(f"Depth is '{message.format}', and must be compressedDepth as PNG.")
    values = _decompressed(message.data[DEPTH_HEADER.size :], cv2.IMREAD_ANYDEPTH)
    if kind == "u2":
        return values
    _, scale, offset = DEPTH_HEADER.unpack_from(message.data)  # floats travel as their inverse
    return np.divide(scale, values - offset, out=np.zeros(values.shape), where=values > 0)


def _resized(metres: Array, rgb: Array) -> Array:
    (height, width), (rows, columns) = rgb.shape[:2], metres.shape
    if abs(width / height - columns / rows) > 0.02:
        raise _unusable(
            f"Depth is {columns}x{rows} and colour {width}x{height}, so they are not aligned. "
            "Use aligned depth, or set topics.depth_info."
        )
    return cv2.resize(metres, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def _registered(frame: Frame, info: Any, sensor: Array) -> Array:
    """The depth of another camera, as the colour camera would have measured it."""
    zoom = max(1.2 * frame.lens.fx / lens_of(info, frame.depth).fx, 1)  # so as to leave no holes
    metres = cv2.resize(frame.depth, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST_EXACT)
    rows, columns = np.nonzero(metres)
    source = replace(frame, lens=lens_of(info, metres), camera=sensor)
    pixels, depth = frame.project(source.unproject(columns, rows, metres[rows, columns]))
    pixels, size = np.rint(pixels).astype(int), frame.rgb.shape[:2]
    inside = (depth > 0) & ((pixels >= 0) & (pixels < size[::-1])).all(axis=1)
    nearest = np.full(size, np.inf, np.float32)
    np.minimum.at(nearest, (pixels[inside, 1], pixels[inside, 0]), depth[inside].astype(np.float32))
    return np.nan_to_num(nearest, posinf=0)


def _unusable(cause: str) -> Failure:
    return Failure("unavailable", cause)
