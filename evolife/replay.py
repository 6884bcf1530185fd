"""A recording through perception and memory, to try a robot's sensors with no motion."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evolife.config import Config
from evolife.errors import Failure, InputError
from evolife.geometry import Array, Pose, length
from evolife.mapping.bags import messages, read_frames
from evolife.mapping.frames import seconds
from evolife.mapping.grid import Grid, trinary
from evolife.mapping.scan import Scan
from evolife.memory.service import MemoryService
from evolife.perception import images
from evolife.perception.floor_plane import MountError
from evolife.perception.frame import Frame
from evolife.perception.service import Keyframe, PerceptionService
from evolife.perception.spotting import detector_for

KEPT = 10  # messages of a topic, in which to find one of the same moment


@dataclass
class Replayed:
    frames: int = 0
    keyframes: int = 0
    metres: float = 0.0
    valid_depth: float = 0.0  # the share of pixels
    recognised: bool = False
    mount_error: MountError | None = None  # None if no frame showed the floor


def replay(bag: Path, config: Config) -> Replayed:
    sensors, done, poses = BagSensors(bag, config), Replayed(), []
    detector = detector_for(config, labels=lambda _: [])
    with closing(
        MemoryService(config, sensors, _ignore, _ignore, _ignore, _ignore, _ignore)
    ) as memory:

        def on_keyframe(keyframe: Keyframe) -> None:
            memory.add_keyframe(keyframe)
            done.keyframes += 1
            done.valid_depth += float((keyframe.frame.depth > 0).mean())
            poses.append(keyframe.frame.pose)

        perception = PerceptionService(
            sensors, detector, config.robot, on_keyframe, lambda: memory.veil
        )
        for _ in sensors.play():
            done.frames += 1
            perception.watch()
        if not poses:
            raise InputError(f"{bag} has no colour and depth within 50 ms of each other.")
        done.mount_error = perception.floor_plane.mount_error
        done.recognised = memory.news(2**32).recognised
    done.metres = length(np.array([pose.xy for pose in poses]))
    done.valid_depth /= done.keyframes
    return done


class BagSensors:
    """With no map in the bag, one is drawn from its scans."""

    def __init__(self, bag: Path, config: Config) -> None:
        self._bag, self._robot, self._tf = bag, config.robot, read_frames(bag)
        self._topics = config.topics.model_dump(exclude={"battery", "keep_out"})
        above = self._tf.lineage(self._robot.base_frame)
        self._fixed = self._robot.map_frame if self._robot.map_frame in above else above[-1]
        self._recent: dict[str, deque] = {name: deque(maxlen=KEPT) for name in self._topics}
        self._pair: tuple[Any, ...] = ()
        self._time = -np.inf
        self._drawn: Grid | None = None

    def play(self) -> Iterator[None]:
        """Stops at each moment for which the bag has a whole frame."""
        needed = [name for name, topic in self._topics.items() if topic and name != "map"]
        for name, message in messages(self._bag, self._topics, needed):
            self._recent[name].append(message)
            if not all(self._recent[one] for one in needed):
                continue
            depth = self._recent["depth"][-1]
            time = seconds(depth.header.stamp)
            if time > self._time and (colour := images.at(self._recent["color"], time)):
                self._pair, self._time = (colour, depth), time
                yield

    def pose(self) -> Pose:
        return Pose.of(self._locate(self._robot.base_frame))

    def odom(self) -> Pose:
        with suppress(Failure):
            return Pose.of(self._locate(self._robot.odom_frame))
        return Pose()

    def frame(self) -> Frame:
        infos = [self._recent[n][-1] for n in ("camera_info", "depth_info") if self._recent[n]]
        colour, depth = self._pair
        frame = images.assemble(colour, depth, infos, self._robot.base_frame, self._locate)
        assert frame is not None
        return frame

    def scan(self) -> Scan:
        if not self._recent["scan"]:
            return Scan.cast(self.map(), self.pose().xy)
        message = self._recent["scan"][-1]
        time = seconds(message.header.stamp)
        lidar = self._locate(message.header.frame_id, time)
        base = self._locate(self._robot.base_frame, time)
        scan = Scan.of(message, lidar).outside(base[:2, 3], self._robot.radius)
        if not self._recent["map"]:
            self._drawn = self.map().grown(scan.ends, 3.0)
            scan.draw(self._drawn)
        return scan

    def map(self) -> Grid:
        if not self._recent["map"]:
            return self._drawn or Grid.around(self.pose().xy[None], 1.0)
        message = self._recent["map"][-1]
        info, at, turn = message.info, message.info.origin.position, message.info.origin.orientation
        origin = Pose(at.x, at.y, 2 * float(np.arctan2(turn.z, turn.w)))
        cells = message.data.reshape(info.height, info.width)
        return trinary(Grid(cells, round(info.resolution, 6), origin))

    def _locate(self, frame: str, time: float | None = None) -> Array:
        if self._tf.lineage(frame)[-1] != self._tf.lineage(self._fixed)[-1]:
            known = ", ".join(sorted(self._tf.names)[:12]) or "none"
            cause = f"{self._bag} has no transform from {frame} to {self._robot.base_frame}"
            raise Failure("invalid", f"{cause}. Its frames: {known}.")
        return self._tf.pose(frame, self._fixed, self._time if time is None else time)


def _ignore(*news: object) -> None:
    pass
