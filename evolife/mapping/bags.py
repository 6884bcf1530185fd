"""Reading a ROS 2 bag, and locating a robot from it, with no ROS installed."""

import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from evolife.config import RobotConfig
from evolife.errors import InputError
from evolife.geometry import Pose
from evolife.mapping.aligning import align
from evolife.mapping.evidence import Evidence
from evolife.mapping.frames import Frames, seconds
from evolife.mapping.matching import Matcher, locate
from evolife.mapping.scan import Scan

LASER_SCAN, TF_MESSAGE = "sensor_msgs/msg/LaserScan", "tf2_msgs/msg/TFMessage"
LAST_STRETCH = 180 * 10**9  # nanoseconds
TF_LAG = 10 * 10**9
MOST_MESSAGES = 30_000  # of a topic, whatever its stamps say
MOST_ALIGNED = 400
LEAST_MOVE = 0.04  # metres or radians
LATEST = 4  # keyframes


def locate_bag(
    bag: Path, maps: Mapping[int, Matcher], base_frame: str = "base_link"
) -> tuple[int, Pose] | None:
    """The map and the pose of `base_frame` in it at the bag's last scan, if those are certain."""
    scans = align(islice(read_scans(bag, base_frame), MOST_ALIGNED))
    if not scans or not (found := locate(Evidence(scans), maps)):
        return None
    key, fit = found
    # Neither the map nor the drive is quite rigid, so the last scans have the last word.
    matcher, latest = maps[key], Evidence(scans[-LATEST:])
    poses = fit.transform, matcher.refine(latest, fit.transform)
    fit = max((matcher.judge(latest, pose) for pose in poses), key=lambda fit: fit.score)
    last = matcher.judge(Evidence(scans[-1:]), fit.transform)
    return (key, fit.transform) if last.agreement > last.conflict else None


def read_scans(bag: Path, base_frame: str) -> Iterator[tuple[Pose, Scan]]:
    """The robot's pose by odometry and its scan in its own frame, from the last scan backwards."""
    with _opened(bag) as reader:
        scans, frames = _last_stretch(reader, bag)
    base, lidar = base_frame.lstrip("/"), scans[-1].header.frame_id
    if frames.lineage(base)[-1] != frames.lineage(lidar)[-1]:
        known = ", ".join(sorted(frames.names)[:12])
        has = f"its frames are {known}" if known else "it has no /tf or /tf_static"
        raise InputError(
            f"{bag} has no transform from the lidar's frame '{lidar}' to {base}: {has}."
        )
    fixed = frames.odometry_frame(base)
    previous = None
    for message in reversed(scans):
        if message.header.frame_id != lidar:  # a second lidar on the same topic
            continue
        time = seconds(message.header.stamp)
        odometry = Pose.of(frames.pose(base, fixed, time))
        if previous and fixed != base:
            step = previous.inverse() @ odometry
            if max(math.hypot(step.x, step.y), abs(step.yaw)) < LEAST_MOVE:
                continue
        previous = odometry
        scan = Scan.of(message, frames.pose(lidar, base, time))
        yield odometry, scan.outside(np.zeros(2), RobotConfig().radius)


def read_frames(bag: Path) -> Frames:
    frames = Frames()
    with _opened(bag) as reader:
        tf = [c for c in reader.connections if c.msgtype == TF_MESSAGE]
        for connection, _, data in reader.messages(tf) if tf else ():
            for stamped in _decode(data, TF_MESSAGE).transforms:
                frames.add(stamped, connection.topic.endswith("tf_static"))
    return frames


def messages(
    bag: Path, topics: Mapping[str, str], needed: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """In order, each with its key in `topics`. A topic may lie in any namespace."""
    with _opened(bag) as reader:
        held, keys = sorted({c.topic for c in reader.connections if c.msgcount}, key=len), {}
        for key, topic in topics.items():
            found = [name for name in held if f"/{name}".endswith(f"/{topic.lstrip('/')}")]
            if found:
                keys[found[0]] = key
            elif key in needed:
                has = ", ".join(held[:20])
                raise InputError(f"{bag} has no {topic}. Set topics.{key}. It has: {has}.")
        for connection, _, data in reader.messages(
            [c for c in reader.connections if c.topic in keys]
        ):
            yield keys[connection.topic], _decode(data, connection.msgtype)


@contextmanager
def _opened(bag: Path) -> Iterator[Reader]:
    if not bag.exists():
        raise InputError(f"The bag {bag} does not exist.")
    if not (bag / "metadata.yaml").exists() and bag.suffix not in (".mcap", ".db3"):
        raise InputError(
            f"{bag} is not a ROS 2 bag: give a .mcap or .db3 file, or a folder with metadata.yaml."
        )
    try:
        with Reader(bag) as reader:
            yield reader
    except InputError:
        raise
    except Exception as error:  # damage surfaces as errors of SQLite, zstd, struct and others
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise InputError(f"The bag {bag} cannot be read: {cause}.") from None


def _decode(data: bytes, kind: str) -> Any:
    """The types that we read have never changed, so a bag need not carry their definitions."""
    return _types().deserialize_cdr(data, kind)


@cache
def _types() -> Any:
    return get_typestore(Stores.ROS2_JAZZY)


def _last_stretch(reader: Reader, bag: Path) -> tuple[list[Any], Frames]:
    lidars = {c.topic for c in reader.connections if c.msgtype == LASER_SCAN and c.msgcount}
    if not lidars:
        raise InputError(f"{bag} holds no sensor_msgs/LaserScan messages.")
    topic = min(lidars, key=lambda name: (not f"/{name}".endswith("/scan"), len(name), name))
    tf = [c for c in reader.connections if c.msgtype == TF_MESSAGE]

    scanning = [c for c in reader.connections if c.topic == topic and c.msgtype == LASER_SCAN]
    # The lidar may have stopped long before the recording did.
    records = _newest(reader, scanning, reader.end_time - LAST_STRETCH) or _newest(reader, scanning)
    if not records:
        raise InputError(f"{bag} lists scans on {topic}, but holds none.")
    end = records[-1][1]
    start = max(end - LAST_STRETCH, records[0][1])
    frames = Frames()
    for static, span in (True, ()), (False, (start - TF_LAG, end + TF_LAG)):
        connections = [c for c in tf if c.topic.endswith("tf_static") == static]
        for _, _, data in _newest(reader, connections, *span):
            for stamped in _decode(data, TF_MESSAGE).transforms:
                frames.add(stamped, static)
    return [_decode(data, LASER_SCAN) for _, time, data in records if time >= start], frames


def _newest(
    reader: Reader, connections: list[Any], start: int = 0, stop: int | None = None
) -> deque[tuple[Any, int, bytes]]:
    records = reader.messages(connections, max(start, 0), stop) if connections else ()
    return deque(records, MOST_MESSAGES)
