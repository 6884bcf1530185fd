"""What conditions do to the pose, to depth and to labels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from evolife.geometry import Array, Pose
from evolife.perception.frame import MAX_DEPTH, Detection, Frame
from evolife.sim.conditions import Conditions
from evolife.sim.floorplan import Doorway

CORRECTED_EVERY = 0.5  # metres of travel, in which a radian counts as half a metre
ERROR_LASTS = 3.0  # metres of travel
DRIFT = 0.2  # of the pose's error, over the first metre after a correction
WHEELBASE = 0.3  # metres
SILL_WIDTH = 0.1  # metres


class PoseError:
    """Odometry drifts, and every so often SLAM jumps to an estimate that itself wanders."""

    def __init__(self, conditions: Conditions, rng: np.random.Generator) -> None:
        along_an_axis = conditions.pose_metres / math.sqrt(2)
        turn = math.radians(conditions.pose_degrees)
        self._spread, self._rng = np.array([along_an_axis, along_an_axis, turn]), rng
        self._error, self._slam_error = np.zeros(3), np.zeros(3)
        self._travel = 0.0

    def added_to(self, exact: Pose) -> Pose:
        if not self._spread.any():
            return exact
        return Pose.at(exact.xy + self._error[:2], exact.yaw + self._error[2])

    def travel(self, metres: float, exact: Pose) -> Pose:
        """Returns the jump by which SLAM corrects itself, which is mostly none."""
        self._error += DRIFT * math.sqrt(metres) * self._draw()
        self._travel += metres
        if self._travel < CORRECTED_EVERY or not self._spread.any():
            return Pose()
        before, kept = self.added_to(exact), math.exp(-self._travel / ERROR_LASTS)
        self._slam_error = kept * self._slam_error + math.sqrt(1 - kept**2) * self._draw()
        self._error, self._travel = self._slam_error.copy(), 0.0
        return self.added_to(exact) @ before.inverse()

    def _draw(self) -> Array:
        return self._spread * self._rng.standard_normal(3)


def rocking(pose: Pose, doorways: Sequence[Doorway], sill_height: float) -> float:
    """Radians nose down, with one end of the robot on a sill."""
    for way in doorways if sill_height else []:
        across, through = way.pose.inverse().apply(pose.xy)
        if abs(across) < way.door.width / 2 and 0 < abs(through) - SILL_WIDTH / 2 < WHEELBASE / 2:
            leaving = math.copysign(1, through) * math.sin(pose.yaw - way.pose.yaw)
            return leaving * math.atan(sill_height / WHEELBASE)
    return 0.0


def spoil_depth(true: Frame, conditions: Conditions, rng: np.random.Generator) -> Array:
    depth = true.depth.copy()
    if conditions.flying_pixels:
        solid, kernel = np.where(depth > 0, depth, np.float32(MAX_DEPTH + 1)), np.ones((2, 2))
        near, far = cv2.erode(solid, kernel), cv2.dilate(solid, kernel)
        edges = np.flatnonzero(far - near > 0.1 + 0.05 * near)
        edges = edges[rng.random(len(edges)) < conditions.flying_pixels]
        depth.flat[edges] = rng.uniform(near.flat[edges], far.flat[edges])
    if conditions.depth_noise:  # a stereo camera's grows with the square of the range
        depth += conditions.depth_noise / 4 * depth**2 * _blobs(rng, depth.shape, 4)
    if conditions.depth_holes:
        depth[_patches(rng, depth.shape, conditions.depth_holes)] = 0
    if conditions.glossy_floor:
        floor = abs(true.heights) < 0.01
        depth[floor & _patches(rng, depth.shape, conditions.glossy_floor)] = 0
    return depth


def spoil_labels(
    found: Sequence[Detection],
    kinds: Sequence[str],
    conditions: Conditions,
    rng: np.random.Generator,
) -> Iterator[Detection]:
    """A wrong label is that of another of the building's `kinds`."""
    for one in found:
        if rng.random() < conditions.missed_labels:
            continue
        if rng.random() < conditions.wrong_labels and one.label in kinds and len(kinds) > 1:
            others = [kind for kind in kinds if kind != one.label]
            one = replace(one, label=str(rng.choice(others)))
        yield one


def _patches(rng: np.random.Generator, shape: tuple[int, ...], share: float) -> Array:
    """A mask of that share of the pixels."""
    blobs = _blobs(rng, shape, 6)
    return blobs < (np.quantile(blobs[::4, ::4], share) if share < 1 else np.inf)


def _blobs(rng: np.random.Generator, shape: tuple[int, ...], size: int) -> Array:
    """Noise of unit variance that is smooth over `size` pixels."""
    coarse = rng.standard_normal((shape[0] // size, shape[1] // size), np.float32)
    smooth = cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_LINEAR)
    return smooth / smooth.std()
