"""A lidar scan, and what it says about a grid."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from evolife.geometry import Array, Pose, norm
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, dilate

WIDEST_WEDGE = math.radians(5)  # nothing is known between beams that are further apart
SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Scan:
    origin: Array
    ends: Array  # one point a beam, in the order of the sweep
    hit: Array  # False where the beam met nothing

    @property
    def points(self) -> Array:
        return self.ends[self.hit]

    def moved(self, transform: Pose) -> "Scan":
        return Scan(transform.apply(self.origin), transform.apply(self.ends), self.hit)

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
