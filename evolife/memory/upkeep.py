"""Keeping a saved map true as furniture and doors change."""

import numpy as np

from evolife.mapping.grid import FREE, OCCUPIED, SHUT, UNKNOWN, Grid, dilate
from evolife.mapping.scan import Scan

SCANS_TO_CHANGE = 3  # so that someone who walks past is never saved
TOLERANCE = 0.15  # metres that a wall may seem to move from day to day, and stay as it was saved
TRUSTED_RANGE = 5.0  # the fit holds around the robot, and less well far from it


class KeptMap:
    """A site's map, in the site's frame. Floor that has been built over becomes SHUT."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.changed = grid, False
        self._against = np.zeros(grid.cells.shape, np.uint8)  # scans in a row that differ

    def extend(self, other: Grid) -> None:
        """Fills in what this map does not know."""
        self._cover(other.trimmed().corners)
        np.copyto(self.grid.cells, other.onto(self.grid), where=self.grid.cells == UNKNOWN)
        self.changed = True

    def update(self, scan: Scan) -> None:
        self._cover(np.vstack([scan.points, scan.origin]))
        span = self.grid.span(np.vstack([scan.points, scan.origin]), 2 * TOLERANCE)
        window = self.grid.part(span)
        seen = window.holding(np.full(window.cells.shape, UNKNOWN, np.int8))
        scan.draw(seen)
        cells, against, margin = window.cells, self._against[span], self._cells(TOLERANCE)
        solid, hit, free = cells >= SHUT, seen.cells == OCCUPIED, seen.cells == FREE
        near = np.zeros(cells.shape, bool)
        near[window.span(scan.origin, TRUSTED_RANGE)] = True
        new_hit = hit & ~dilate(solid, margin)
        appeared = dilate(new_hit & near) & (cells == FREE)  # beams fall on other cells each time
        beside_hit = dilate(hit, margin)
        vanished = solid & near & free & ~beside_hit
        vanished &= ~dilate(seen.cells == UNKNOWN)

        against += (appeared | vanished) & (against < SCANS_TO_CHANGE)
        against *= ~((free & (cells == FREE) & ~appeared) | (solid & beside_hit))
        due = against >= SCANS_TO_CHANGE
        changes = (
            (due & appeared & dilate(hit) & (hit | ~free), SHUT),
            (due & vanished, FREE),
            ((cells == UNKNOWN) & free, FREE),
            ((cells == UNKNOWN) & hit, OCCUPIED),
        )
        for mask, value in changes:
            if mask.any():
                cells[mask], against[mask], self.changed = value, 0, True

    def _cells(self, metres: float) -> int:
        return max(1, round(metres / self.grid.resolution))

    def _cover(self, points: np.ndarray) -> None:
        larger = self.grid.grown(points, 2.0)
        if larger is not self.grid:
            self.grid, self._against = larger, self.grid.holding(self._against).onto(larger, 0)
