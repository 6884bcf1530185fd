"""The walls as they were seen from near by.

Two degrees of error move a wall that is 10 m off by 35 cm. A map that is drawn from such poses
loses the walls of a corridor to the scans from its far end, and is not recognised the next day.
"""

from dataclasses import replace

import numpy as np

from evolife.geometry import norm
from evolife.mapping.grid import OCCUPIED, Grid
from evolife.mapping.legs import BODY, posts
from evolife.mapping.scan import Scan

REACH = 3.0  # metres


class NearWalls:
    def __init__(self) -> None:
        self._grid: Grid | None = None

    def add(self, scan: Scan) -> None:
        beams = scan.ends - scan.origin
        ranges = norm(beams)
        ends = scan.origin + beams * (REACH / np.maximum(ranges, REACH))[:, None]
        hit = scan.hit & (ranges < REACH)
        for post in posts(scan):  # it may be a person, so leave it to the map
            its_own = norm(scan.ends - post.centre) < BODY
            ends[its_own], hit[its_own] = scan.origin, False
        around = scan.origin + np.array([[-1], [1]]) * 2 * REACH
        self._grid = self._grid.grown(around, REACH) if self._grid else Grid.around(around)
        replace(scan, ends=ends, hit=hit).draw(self._grid)

    def over(self, grid: Grid) -> Grid:
        """A copy of a map, with the walls that it has lost put back."""
        if self._grid is None:
            return grid
        walls = self._grid.onto(grid) == OCCUPIED
        return grid.holding(np.where(walls, np.int8(OCCUPIED), grid.cells))
