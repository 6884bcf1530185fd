"""An RGB-D frame, and the geometry between its pixels and the map."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evolife.errors import Failure
from evolife.geometry import Array, Pose

MAX_DEPTH = 5.0  # depth cameras are too noisy to use beyond this
LEAST_NOISE, MOST_NOISE = 0.0005, 0.012  # metres of depth, at 1 m


@dataclass(frozen=True)
class Lens:
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Box:
    """A rectangle of pixels. The right and bottom edges are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def area(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)


@dataclass(frozen=True, eq=False)
class Frame:
    stamp: float  # seconds on the robot's clock
    rgb: Array
    depth: Array  # metres along the optical axis, aligned with `rgb`, and 0 where invalid
    lens: Lens
    camera: Array  # 4x4, from the optical frame (x right, y down, z ahead) to the map
    pose: Pose  # of the robot

    def check(self) -> None:
        """Refuses the two common set-ups that would silently hide or misplace every obstacle."""
        if abs(self.camera[2, 2]) > 0.95:
            raise Failure(
                "unavailable", "The camera's frame is not optical: its z must point ahead."
            )
        sample = self.depth[::8, ::8]
        if (sample > 100).sum() > (sample > 0).sum() / 2:
            raise Failure("unavailable", "Depth is implausibly far. Floats must be in metres.")

    def same_as(self, other: "Frame") -> bool:
        return self.pose == other.pose and np.array_equal(self.rgb, other.rgb)

    def thinned(self, columns: int) -> "Frame":
        """With every so many pixels, and about `columns` across."""
        step = max(1, self.depth.shape[1] // columns)
        rgb, depth = (image[::step, ::step].copy() for image in (self.rgb, self.depth))
        lens = Lens(*(value / step for value in vars(self.lens).values()))
        return replace(self, rgb=rgb, depth=depth, lens=lens)

    @cached_property
    def cloud(self) -> tuple[Array, ...]:
        """The x, y and z in the map of every pixel that has a usable depth."""
        (height, width), lens = self.depth.shape, self.lens
        right, down = (
            (np.arange(width) - lens.cx) / lens.fx,
            (np.arange(height) - lens.cy) / lens.fy,
        )
        usable = (self.depth > 0) & (self.depth <= MAX_DEPTH)
        return tuple(
            ((a * right + (b * down + c)[:, None]) * self.depth)[usable] + shift
            for a, b, c, shift in self.camera[:3]
        )

    @cached_property
    def heights(self) -> Array:
        """The z in the map of every pixel. It means nothing where there is no depth."""
        return self.ray_component(self.camera[2, :3]) * self.depth + np.float32(self.camera[2, 3])

    @cached_property
    def noise(self) -> float:
        """The standard deviation of depth at 1 m. It grows with the square of the range.

        On a flat surface inverse depth has no curvature, so whatever it shows is noise."""
        step = max(self.depth.shape[1] // 40, 1)
        sample = self.depth[::step, ::step]
        inverse = np.divide(1, sample, out=np.full_like(sample, np.nan), where=sample > 0)
        curvature = abs(np.diff(inverse, 2))
        curvature = curvature[np.isfinite(curvature)]
        spread = np.median(curvature) / (0.675 * 6**0.5) if len(curvature) else MOST_NOISE
        return float(np.clip(spread, LEAST_NOISE, MOST_NOISE))

    @property
    def blind(self) -> float:
        """The metres from the robot's centre to the nearest floor in the middle of the view."""
        (height, width), lens, eye = self.depth.shape, self.lens, self.camera[:3, 3]
        columns, rows = np.array([[lens.cx, lens.cx, 0, width], [0, height, lens.cy, lens.cy]])
        rays = self.unproject(columns, rows, np.ones(4)) - eye
        ray = rays[rays[:, 2].argmin()]
        return self.pose.distance_to(eye - ray * eye[2] / ray[2]) if ray[2] < 0 else math.inf

    def ray_component(self, direction: Array) -> Array:
        """How far each ray runs along a direction of the optical frame, in a metre of depth."""
        (height, width), lens, (a, b, c) = self.depth.shape, self.lens, direction.tolist()
        right = (np.arange(width, dtype=np.float32) - lens.cx) / lens.fx
        down = (np.arange(height, dtype=np.float32) - lens.cy) / lens.fy
        return a * right + (b * down + c)[:, None]

    def points(self, mask: Array, at_most: int = 10**9) -> Array:
        """The map positions of the pixels in `mask` that have a usable depth."""
        pixels = np.flatnonzero(mask)
        pixels = pixels[:: 1 + len(pixels) // at_most]
        depth = self.depth.ravel()[pixels]
        usable = (depth > 0) & (depth <= MAX_DEPTH)
        rows, columns = np.divmod(pixels[usable], mask.shape[1])
        return self.unproject(columns, rows, depth[usable])

    def unproject(self, columns: Array, rows: Array, depth: Array) -> Array:
        right = (columns - self.lens.cx) * (depth / self.lens.fx)
        down = (rows - self.lens.cy) * (depth / self.lens.fy)
        optical = np.array([right, down, depth]).reshape(3, -1)  # rows, which are quicker
        points = self.camera[:3, :3] @ optical + self.camera[:3, 3:]
        return points.T.reshape(*np.shape(depth), 3)

    def project(self, points: Array) -> tuple[Array, Array]:
        """The (column, row) and the depth at which map points would appear."""
        local = (points - self.camera[:3, 3]) @ self.camera[:3, :3]
        scaled = local[..., :2] / np.maximum(local[..., 2:], 1e-3)
        return scaled * (self.lens.fx, self.lens.fy) + (self.lens.cx, self.lens.cy), local[..., 2]

    def gap_behind(self, points: Array) -> Array:
        """How far behind each point the surface is: negative if hidden, NaN if not measured."""
        pixels, depth = self.project(points)
        height, width = self.depth.shape
        columns, rows = np.rint(pixels).astype(int).T
        inside = (depth > 0) & (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        measured = self.depth[rows.clip(0, height - 1), columns.clip(0, width - 1)]
        return np.where(inside & (measured > 0), measured - depth, np.nan)


@dataclass(frozen=True, eq=False)
class Detection:
    label: str
    mask: Array
    text: str = ""  # what a sign reads
    confidence: float = 0.95  # the detector's own, from 0 to 1
