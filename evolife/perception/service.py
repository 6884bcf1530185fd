"""The perception service."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Protocol

import cv2
import numpy as np

from evolife import jpeg, native
from evolife.config import RobotConfig
from evolife.errors import Failure
from evolife.geometry import Pose, wrap
from evolife.mapping.grid import Grid
from evolife.perception import objects
from evolife.perception.coverage import coverage
from evolife.perception.frame import MAX_DEPTH, Box, Detector, Frame
from evolife.perception.objects import Body, Sighting, Verdict
from evolife.ports import Sensors

KEYFRAME_DISTANCE = 0.5
KEYFRAME_COLUMNS = 160
FRAMES_TO_MISS = 3  # one bad frame must not make the robot forget an object
KEPT_VIEWS = 24


@dataclass(frozen=True)
class View:
    id: int
    frame: Frame
    sightings: list[Sighting]


@dataclass(frozen=True)
class Check:
    verdict: Verdict
    view: View


@dataclass(frozen=True)
class Keyframe:
    frame: Frame  # thinned
    sightings: list[Sighting]
    seen: Grid
    picture: bytes


class Perception(Protocol):
    def look(self) -> View: ...

    def localize(self, view_id: int, box: Box, label: str) -> Sighting:
        """The object in a box of a recent view."""

    def verify(self, label: str, body: Body) -> Check:
        """Whether an object is still there, in a fresh view."""


class PerceptionService:
    def __init__(
        self,
        sensors: Sensors,
        detector: Detector,
        robot: RobotConfig,
        on_keyframe: Callable[[Keyframe], None],
    ) -> None:
        native.load("open3d")  # slow, and better found missing now than in the middle of a task
        self._sensors, self._detector, self._robot = sensors, detector, robot
        self._on_keyframe = on_keyframe
        self._frames: dict[int, Frame] = {}
        self._ids = count(1)
        self._last_keyframe: Pose | None = None
        self._half_view = 0.0  # a turn this large still leaves every direction in two keyframes

    def watch(self) -> None:
        """Emits a keyframe if the robot has moved enough since the last. Call it often."""
        pose, last = self._sensors.pose(), self._last_keyframe
        if (
            last is None
            or last.distance_to(pose.xy) >= KEYFRAME_DISTANCE
            or abs(wrap(pose.yaw - last.yaw)) >= self._half_view
        ):
            self._capture()

    def look(self) -> View:
        frame, sightings = self._capture()
        view = View(next(self._ids), frame, sightings)
        self._frames[view.id] = frame
        self._frames.pop(view.id - KEPT_VIEWS, None)
        return view

    def localize(self, view_id: int, box: Box, label: str) -> Sighting:
        if view_id not in self._frames:
            raise Failure("not_found", "That view is too old. Call observe for a new one.")
        body = objects.measure_box(self._frames[view_id], box)
        if body is None:
            raise Failure(
                "not_found",
                f"There is no depth there: it is over {MAX_DEPTH:.0f} m away, or too near or too "
                "shiny. Move and try again.",
            )
        return Sighting(label, "", box, body)

    def verify(self, label: str, body: Body) -> Check:
        for _ in range(FRAMES_TO_MISS):
            view = self.look()
            detected = any(s.label == label and s.body.touches(body) for s in view.sightings)
            verdict = "present" if detected else objects.check(view.frame, body)
            if verdict != "gone":
                break
        return Check(verdict, view)

    def _capture(self) -> tuple[Frame, list[Sighting]]:
        frame = self._sensors.frame()
        frame.check()
        sightings = list(self._sightings(frame))
        seen = coverage(frame, self._robot.height)
        self._last_keyframe = frame.pose
        self._half_view = math.atan(frame.rgb.shape[1] / 2 / frame.lens.fx)
        thinned = frame.thinned(KEYFRAME_COLUMNS)
        self._on_keyframe(Keyframe(thinned, sightings, seen, jpeg.encode(frame.rgb)))
        return frame, sightings

    def _sightings(self, frame: Frame) -> Iterator[Sighting]:
        for detection in self._detector(frame):
            if body := objects.measure(frame, detection.mask):
                left, top, width, height = cv2.boundingRect(detection.mask.view(np.uint8))
                box = Box(left, top, left + width, top + height)
                yield Sighting(detection.label, detection.text, box, body)
