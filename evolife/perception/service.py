"""The perception service."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Protocol

from evolife import jpeg
from evolife.config import RobotConfig
from evolife.errors import Failure
from evolife.geometry import Pose, wrap
from evolife.perception import objects
from evolife.perception.cleaning import aligned_with, without_flying_pixels
from evolife.perception.coverage import Coverage, coverage
from evolife.perception.floor_plane import FloorPlane
from evolife.perception.frame import MAX_DEPTH, Box, Frame
from evolife.perception.objects import Body, Sighting, Verdict
from evolife.perception.spotting import Detector, Embedding, Sought
from evolife.perception.veil import Veil
from evolife.ports import Sensors

KEYFRAME_DISTANCE = 0.5
KEYFRAME_COLUMNS, PREVIEW_COLUMNS = 160, 480
FRAMES_TO_MISS = 3  # one bad frame must not make the robot forget an object
FRAMES_TO_CONFIRM = 6  # since a detector misses a thing in some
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
    coverage: Coverage
    picture: bytes  # empty if none may be kept
    embedding: Embedding = Embedding()


class Perception(Protocol):
    def look(self) -> View: ...

    def glance(self) -> None:
        """Emits a keyframe now, as one in passing."""

    def localize(self, view_id: int, box: Box, label: str) -> Sighting:
        """The object in a box of a recent view."""

    def verify(self, label: str, body: Body) -> Check:
        """Whether an object is still there, in a fresh view."""

    def look_for(self, name: str, picture: bytes) -> Sought:
        """Adds a name, or what a picture shows, to what the detector looks for."""

    def camera(self) -> bytes:
        """A JPEG for a person to look at. Nothing is detected or remembered."""


class PerceptionService:
    def __init__(
        self,
        sensors: Sensors,
        detector: Detector,
        robot: RobotConfig,
        on_keyframe: Callable[[Keyframe], None],
        veil: Callable[[], Veil] = Veil,
    ) -> None:
        self._sensors, self._detector, self._robot = sensors, detector, robot
        self._on_keyframe, self._veil = on_keyframe, veil
        self.floor_plane = FloorPlane()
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
            self.glance()

    def glance(self) -> None:
        self._capture(passing=True)

    def look(self) -> View:
        frame, sightings = self._capture(passing=False)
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
        return Sighting(label, "", box, body, confidence=1.0)

    def verify(self, label: str, body: Body) -> Check:
        for frames in range(1, FRAMES_TO_CONFIRM + 1):
            view = self.look()
            detected = any(s.label == label and s.body.touches(body) for s in view.sightings)
            verdict = "present" if detected else objects.check(view.frame, body)
            if detected or (frames >= FRAMES_TO_MISS and verdict != "unconfirmed"):
                break
        if verdict in ("present", "unconfirmed") and self._detector.retracts(label, body):
            verdict = "mistaken"
        if verdict == "unconfirmed" and self._detector.names_things:
            verdict = "mistaken" if objects.in_plain_view(view.frame, body) else verdict
        return Check(verdict, view)

    def look_for(self, name: str, picture: bytes) -> Sought:
        return self._detector.look_for(name, picture)

    def camera(self) -> bytes:
        return jpeg.encode(self._veil().over(self._sensors.frame().thinned(PREVIEW_COLUMNS)).rgb)

    def _capture(self, passing: bool) -> tuple[Frame, list[Sighting]]:
        frame = self._sensors.frame()
        frame.check()
        scan = self._sensors.scan()
        frame, tilt = self.floor_plane.level(without_flying_pixels(frame))
        frame = aligned_with(scan, frame)
        spotted, veil = self._detector.spot(frame, passing), self._veil()
        frame, sightings = veil.over(frame), [one for one in spotted or [] if not veil.hides(one)]
        thinned = frame.thinned(KEYFRAME_COLUMNS)
        seen = coverage(thinned, tilt, scan, self._robot)
        self._last_keyframe = frame.pose
        self._half_view = math.atan(frame.rgb.shape[1] / 2 / frame.lens.fx)
        picture = b"" if veil.everything else jpeg.encode(frame.rgb)
        studied = picture and spotted is not None
        embedding = self._detector.embed(frame.rgb) if studied else Embedding()
        self._on_keyframe(Keyframe(thinned, sightings, seen, picture, embedding))
        return frame, sightings
