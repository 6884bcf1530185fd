"""Measuring the floor's plane in each frame, since no camera is mounted just as TF says.

A plane's inverse depth is linear in a pixel's ray, and a stereo camera's noise is even in inverse
depth. So a plane is the vector `w` for which 1 / depth = w . ray, with rays in the robot's axes.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from evolife.geometry import Array, norm
from evolife.perception.frame import MAX_DEPTH, Frame

COLUMNS = 64
MOST_POINTS, LEAST_POINTS = 400, 40
GUESSES = 32
MOST_TILT = math.radians(12)  # a poor mount, and rocking over a sill on top of that
PITCHES = np.radians(np.arange(-10, 10.1, 1.0))
LOWEST_CAMERA = 0.05  # metres
FIRST_HEIGHTS = (-0.1, 0.3)  # metres beyond TF's height of the camera, until that is measured
HEIGHTS = (-0.06, 0.06)  # and then beyond the measured one, which leaves out a stair's tread
INVERSE_NOISE, UNEVENNESS = 0.012, 0.01  # per metre, and metres: what still counts as on the plane
SHORT_BLIND = 0.75  # metres, with which a robot sees round most corners in time
KEPT_FITS, FITS_TO_SETTLE = 50, 3
MEASURED_TILT, UNMEASURED_TILT = math.radians(0.3), math.radians(4)  # the errors that remain


@dataclass(frozen=True)
class MountError:
    """How the camera truly stands over the floor, against what TF says."""

    pitch: float = 0.0  # radians further down
    roll: float = 0.0  # radians further to the robot's right
    height: float = 0.0  # metres higher

    @property
    def up(self) -> Array:
        """The floor's normal, in the axes that TF gives the robot."""
        normal = np.array([-math.tan(self.pitch), math.tan(self.roll), 1])
        return normal / norm(normal)

    def __str__(self) -> str:
        pitch, roll = math.degrees(self.pitch), math.degrees(self.roll)
        return (
            f"the camera looks {abs(pitch):.1f} degrees {'lower' if pitch >= 0 else 'higher'}, "
            f"leans {abs(roll):.1f} degrees {'right' if roll >= 0 else 'left'} and stands "
            f"{abs(self.height):.2f} m {'higher' if self.height >= 0 else 'lower'} than TF says"
        )


class FloorPlane:
    """Turns and raises each frame's camera until the floor lies at z = 0."""

    def __init__(self) -> None:
        self._fits: deque[tuple[float, float, float]] = deque(maxlen=KEPT_FITS)

    @property
    def mount_error(self) -> MountError | None:
        """The median of the recent frames. None until one has shown the floor."""
        return MountError(*np.median(self._fits, axis=0).tolist()) if self._fits else None

    def level(self, frame: Frame) -> tuple[Frame, float]:
        """The corrected frame, and the radians by which it may still be tilted."""
        usual, settled = self.mount_error or MountError(), len(self._fits) >= FITS_TO_SETTLE
        error = _fit(frame, usual, HEIGHTS) if settled else None
        # A floor at another height is noted too, so that a wrong start is outvoted in time.
        found = error or _fit(frame, replace(usual, height=0.0), FIRST_HEIGHTS)
        if found:
            self._fits.append((found.pitch, found.roll, found.height))
        if not settled:
            error = found
        return corrected(frame, error or usual), MEASURED_TILT if error else UNMEASURED_TILT


def blind_spot(frame: Frame) -> str:
    """Of a levelled frame, in words for whoever mounts the camera."""
    height = float(frame.camera[2, 3])
    if math.isinf(frame.blind):
        return "It sees no floor ahead, and so no drop. Tilt it down"
    seen = f"It sees the floor from {frame.blind:.2f} m, and no drop that is nearer where it wakes"
    if frame.blind <= SHORT_BLIND:
        return seen
    ahead = frame.pose.distance_to(frame.camera[:2, 3])
    tilt = math.atan2(height, SHORT_BLIND - ahead) - math.atan2(height, frame.blind - ahead)
    return f"{seen}. Tilting it {math.degrees(tilt):.0f} degrees down makes that {SHORT_BLIND:g} m"


def corrected(frame: Frame, error: MountError) -> Frame:
    up = frame.pose.matrix[:3, :3] @ error.up
    camera = frame.camera.copy()
    camera[:3, :3] = Rotation.from_rotvec(np.cross(up, [0, 0, 1])).as_matrix() @ camera[:3, :3]
    camera[2, 3] += error.height
    return replace(frame, camera=camera)


def _fit(frame: Frame, prior: MountError, slack: tuple[float, float]) -> MountError | None:
    """RANSAC among the planes that may be the floor, and then least squares near the prior."""
    by_tf = float(frame.camera[2, 3])
    lowest, expected, highest = (
        max(by_tf + prior.height + beyond, LOWEST_CAMERA) for beyond in (slack[0], 0, slack[1])
    )
    rays, inverse = _level_surfaces(frame, highest)
    if len(rays) < LEAST_POINTS:
        return None

    def possible(planes: Array) -> Array:
        heights = 1 / np.maximum(norm(planes), 1e-6)
        level = -planes[..., 2] * heights > math.cos(MOST_TILT)
        return level & (heights >= lowest) & (heights <= highest)

    def on(planes: Array) -> Array:
        tolerance = INVERSE_NOISE + UNEVENNESS / expected * inverse
        return abs(planes @ rays.T - inverse) < tolerance

    triples = np.random.default_rng(0).integers(len(rays), size=(GUESSES, 3))
    triples = triples[abs(np.linalg.det(rays[triples])) > 1e-6]
    drawn = np.linalg.solve(rays[triples], inverse[triples][..., None])[..., 0]
    pitched = -(prior.up + np.outer(np.tan(PITCHES), [1, 0, 0]))
    planes = np.vstack([pitched / norm(pitched)[:, None] / expected, drawn])
    if not len(planes := planes[possible(planes)]):
        return None
    plane = planes[on(planes).sum(axis=1).argmax()]

    # A narrow strip of floor cannot tell pitch from height, and then the prior does.
    spread = np.array([MOST_TILT / 3, MOST_TILT / 12, (highest - lowest) / 12 / expected])
    stiffness, usual = (2 * INVERSE_NOISE * expected / spread) ** 2, -prior.up / expected
    for _ in range(3):
        kept = on(plane)
        curvature = rays[kept].T @ rays[kept] + np.diag(stiffness)
        plane = np.linalg.solve(curvature, rays[kept].T @ inverse[kept] + stiffness * usual)
    if on(plane).sum() < LEAST_POINTS or not possible(plane):
        return None
    ahead, left, down = plane.tolist()
    return MountError(math.atan(-ahead / down), math.atan(left / down), 1 / norm(plane) - by_tf)


def _level_surfaces(frame: Frame, highest: float) -> tuple[Array, Array]:
    """Rays and inverse depths where depth falls down the picture, as it does on no wall."""
    step = max(frame.depth.shape[1] // COLUMNS, 1)
    rows, columns = (side // step for side in frame.depth.shape)
    depth = frame.depth[: rows * step, : columns * step]
    valid = ((depth > 0) & (depth <= MAX_DEPTH)).astype(np.float32)
    weights, totals = (
        cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)
        for image in (valid, valid / np.maximum(depth, 1e-3))
    )
    inverse = np.divide(totals, weights, out=np.full_like(totals, np.nan), where=weights > 0.1)

    lens, axes = frame.lens, frame.pose.matrix[:3, :3].T @ frame.camera[:3, :3]
    down, right = np.indices((rows, columns)) * step + (step - 1) / 2
    optical = [(right - lens.cx) / lens.fx, (down - lens.cy) / lens.fy, np.ones_like(down)]
    rays = np.stack(optical, axis=-1) @ axes.T
    level = np.zeros(inverse.shape, bool)
    # Along whichever of the picture's axes runs downwards: a camera may lie on its side.
    axis = int(abs(axes[2, 0]) > abs(axes[2, 1]))
    depths, slopes, mask = (np.swapaxes(one, 0, axis) for one in (inverse, rays[..., 2], level))
    steep = (depths[2:] - depths[:-2]) / (slopes[:-2] - slopes[2:]) > 0.5 / highest
    mask[2:] |= steep
    mask[:-2] |= steep
    # Tables and beds are level too, and would otherwise use up the sample.
    level &= -rays[..., 2] + math.tan(MOST_TILT) > 0.6 * inverse * frame.camera[2, 3]
    chosen = np.flatnonzero(level)
    chosen = chosen[:: 1 + len(chosen) // MOST_POINTS]
    return rays.reshape(-1, 3)[chosen], inverse.ravel()[chosen].astype(float)
