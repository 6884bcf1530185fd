"""A lidar scan, and what it says about a grid."""

import math
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from evolife.geometry import Array, Pose, norm
from evolife.mapping.frames import seconds
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, dilate

WIDEST_WEDGE = math.radians(5)  # nothing is known between beams that are further apart
SUBPIXEL_BITS = 4
FURTHEST_BEAM = 15.0
UNSEEN_UNDERFOOT = 0.15


@dataclass(frozen=True, eq=False)
class Scan:
    origin: Array
    ends: Array  # one point a beam, in the order of the sweep
    hit: Array  # False where the beam met nothing
    stamp: float = 0.0  # seconds on the robot's clock

    @classmethod
    def of(cls, message: Any, lidar: Array) -> "Scan":
        """From a sensor_msgs/LaserScan, and the lidar's pose as a 4x4 matrix."""
        ranges = np.array(message.ranges, float)
        furthest = min(FURTHEST_BEAM, message.range_max)
        hit = (ranges >= message.range_min) & (ranges < furthest) & (ranges > 0)
        # REP 117: beyond the maximum is free space, and any other bad reading says nothing.
        ranges = np.where(hit, ranges, np.where(ranges >= furthest, furthest, 0))
        angles = message.angle_min + message.angle_increment * np.arange(len(ranges))
        beams = np.column_stack([np.cos(angles), np.sin(angles)]) * ranges[:, None]
        stamp = seconds(message.header.stamp)
        return cls(lidar[:2, 3], beams @ lidar[:2, :2].T + lidar[:2, 3], hit, stamp)

    @classmethod
    def cast(cls, grid: Grid, origin: Array) -> "Scan":
        """What a lidar would see if the map were the world, for a robot that has none."""
        angles, steps = np.radians(np.arange(360)), np.arange(0, FURTHEST_BEAM, grid.resolution / 2)
        points = origin + np.c_[np.cos(angles), np.sin(angles)][:, None] * steps[:, None]
        cells = grid.at(points.reshape(-1, 2)).reshape(len(angles), -1)
        cells[:, steps < UNSEEN_UNDERFOOT] = FREE
        cells[:, -1] = UNKNOWN
        first = np.arange(len(angles)), (cells != FREE).argmax(axis=1)
        hit = cells[first] == OCCUPIED
        # A beam that ends in unknown floor says nothing, or it would draw that floor as free.
        return cls(origin, np.where(hit[:, None], points[first], origin), hit)

    @property
    def points(self) -> Array:
        return self.ends[self.hit]

    def outside(self, centre: Array, radius: float) -> "Scan":
        """Without the returns from inside the robot's footprint, which are the robot itself."""
        own = self.hit & (norm(self.ends - centre) < radius)
        return replace(
            self, ends=np.where(own[:, None], self.origin, self.ends), hit=self.hit & ~own
        )

    def moved(self, transform: Pose) -> "Scan":
        return replace(self, origin=transform.apply(self.origin), ends=transform.apply(self.ends))

    def beyond(self, points: Array) -> Array:
        """How far past each point both of the beams beside it met something, or else NaN."""
        beams, sights = (self.points - self.origin) @ [1, 1j], (points - self.origin) @ [1, 1j]
        if not len(beams):
            return np.full(len(points), np.nan)
        beams = beams[np.argsort(np.angle(beams))]
        after = np.searchsorted(np.angle(beams), np.angle(sights)) % len(beams)
        left, right = beams[after], beams[after - 1]
        adjacent = np.angle(left * right.conj()) % math.tau < WIDEST_WEDGE
        return np.where(adjacent, np.minimum(abs(left), abs(right)) - abs(sights), np.nan)

    def free_outline(self) -> Array:
        """The floor between neighbouring beams, as far as the shorter of the two."""
        ranges = norm(self.ends - self.origin)
        this = (self.ends - self.origin) / np.maximum(ranges, 1e-6)[:, None]
        following = np.roll(this, -1, axis=0)
        adjacent = (this * following).sum(axis=1) > math.cos(WIDEST_WEDGE)
        reach = np.minimum(ranges, np.roll(ranges, -1)) * adjacent
        wedges = np.stack([this, following], axis=1) * reach[:, None, None]
        return self.origin + wedges.reshape(-1, 2)

    def draw(self, grid: Grid) -> None:
        window = grid.part(grid.span(np.vstack([self.ends, self.origin]), 2 * grid.resolution))
        swept = np.zeros(window.cells.shape, np.uint8)
        outline = np.rint(window.pixels(self.free_outline()) * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(swept, [outline], 1, shift=SUBPIXEL_BITS)
        free = swept.view(bool)
        # Beams graze the cells of a wall, so an obstacle goes only if its neighbours are free.
        window.cells[(free & (window.cells == UNKNOWN)) | ~dilate(~free)] = FREE
        points = self.points[window.contains(self.points)]
        window.cells[window.index(points)] = OCCUPIED


def thinned(points: Array, spacing: float) -> Array:
    """The index of the first point in each square of a lattice."""
    return np.unique(np.floor(points / spacing) @ [1, 1j], return_index=True)[1]
