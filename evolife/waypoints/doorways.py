"""Where a path first enters a space that the robot has not been in."""

import cv2
import numpy as np

from evolife.geometry import Array
from evolife.mapping.costmap import Search
from evolife.mapping.grid import Grid, regions
from evolife.waypoints.working_map import Snapshot

ROOMY = 0.6  # with this much clearance a cell is in a room or a corridor, not in a doorway
NEAREST = 0.6  # Nav2 would hardly move for a goal that is nearer


def spaces_of(snapshot: Snapshot) -> Array:
    """A number for the middle of each room and corridor."""
    return regions(snapshot.clearance > ROOMY)


class Doorways:
    def __init__(self, snapshot: Snapshot, spaces: Array, search: Search, trail: Array) -> None:
        self._snapshot, self._search = snapshot, search
        is_new = np.arange(spaces.max() + 1) > 0
        grid = snapshot.grid
        is_new[grid.holding(_widened(spaces, grid)).at(trail, 0)] = False
        self._new = is_new[spaces]
        self._entered = _widened(self._new, grid)

    def first_stop(self, cell: Array) -> Array | None:
        """The cell just past the doorway, which shows both the space and the door's sign."""
        grid, path = self._snapshot.grid, self._search.cells(cell)
        inside = np.flatnonzero(self._entered[tuple(path.T)])
        if not len(inside):
            return None
        span = grid.about(path[inside[0]], 1.0)
        totals = self._search.totals[span]
        usable = self._new[span] & np.isfinite(totals) & (totals > NEAREST)
        if not usable.any():
            return None
        merit = np.minimum(self._snapshot.clearance[span], 0.9) - 0.2 * totals
        row, column = np.unravel_index(np.where(usable, merit, -np.inf).argmax(), merit.shape)
        return np.array([span[0].start + row, span[1].start + column])


def _widened(spaces: Array, grid: Grid) -> Array:
    """Spaces stretched towards their walls, where routes run."""
    return cv2.dilate(spaces.astype(np.uint16), None, iterations=round(ROOMY / 2 / grid.resolution))
