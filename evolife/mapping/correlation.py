"""The coarse search: where in a whole map some points might lie."""

import math

import cv2
import numpy as np
from scipy import fft

from evolife.geometry import Array, Pose, norm
from evolife.mapping.grid import FREE, Grid

CELL = 0.25
LARGEST_CELL = 1.0  # coarser than this, rooms cannot be told apart
MOST_CELLS = 2_000_000
REACH = 20.0
APART = (0.7, math.radians(10))  # poses that differ by more are different answers
PEAKS_A_HEADING = 24
FLOOR_PENALTY = 0.5


class Correlator:
    def __init__(self, grid: Grid, distance: Array) -> None:
        """`distance` holds the metres from each of the grid's cells to an obstacle."""
        cell = max(CELL, grid.resolution * max(1, math.sqrt(grid.cells.size / MOST_CELLS)))
        self._grid = grid
        self._field: Grid | None = None
        size = np.array(grid.cells.shape) * grid.resolution / cell
        if cell > LARGEST_CELL or size.min() < 1:
            return
        layout = Grid(np.zeros(np.ceil(size).astype(int), np.float32), cell, grid.origin)
        distance = grid.holding(distance).onto(layout, REACH)
        self._floor = self._anywhere_in(grid.cells == FREE, layout)
        likelihood = np.exp(-0.5 * (np.minimum(distance, 8 * cell) / cell) ** 2)
        likelihood[self._floor & (distance > 2 * cell)] = -FLOOR_PENALTY
        self._field = layout.holding(likelihood)

    def _anywhere_in(self, mask: Array, layout: Grid) -> Array:
        """Which coarse cells hold any of a mask over the fine ones."""
        side = math.ceil(layout.resolution / self._grid.resolution) | 1
        spread = cv2.dilate(mask.astype(np.uint8), np.ones((side, side), np.uint8))
        return self._grid.holding(spread).onto(layout, 0) > 0

    def guesses(self, points: Array, count: int, within: Array | None = None) -> list[Pose]:
        """The best distinct poses for a robot that sees `points` around itself."""
        field, points = self._field, points[norm(points) < REACH]
        if field is None or not len(points):
            return []
        barred = None if within is None else ~self._anywhere_in(within, field)
        beams = points @ [1, 1j] / field.resolution
        height, width = field.cells.shape
        reach = math.ceil(abs(beams).max()) + 1
        shape = [fft.next_fast_len(side + reach, real=True) for side in (height, width)]
        spectrum = fft.rfft2(field.cells, shape)
        # So many headings that most points are never a cell from where they belong.
        headings = int(np.clip(np.quantile(abs(beams), 0.75) * math.pi / 1.5, 30, 90))
        peaks, least = [], 0.0
        for angle in np.arange(headings) * math.pi / headings:
            turned = np.round(beams * np.exp(1j * angle))
            stamp = np.zeros(shape, np.float32)
            cells = turned.imag.astype(int) % shape[0], turned.real.astype(int) % shape[1]
            np.add.at(stamp, cells, np.float32(1))
            seen = fft.rfft2(stamp)
            # Half a turn conjugates a spectrum, so one serves two headings.
            for yaw, kernel in (angle, seen.conj()), (angle - math.pi, seen):
                scores = fft.irfft2(spectrum * kernel, shape, overwrite_x=True)[:height, :width]
                if barred is not None:
                    scores[barred] = 0
                least = max(least, scores.max() / 2)
                at = np.flatnonzero((scores > least) & (scores == cv2.dilate(scores, None)))
                rows, columns = np.divmod(at, width)
                found = np.column_stack([scores[rows, columns], rows, columns, 0 * rows + yaw])
                peaks.append(found[np.argsort(-found[:, 0])[:PEAKS_A_HEADING]])
        scores, rows, columns, yaws = np.vstack(peaks).T
        return _distinct(scores, field.centres(rows, columns), yaws + field.origin.yaw, count)


def _distinct(scores: Array, spots: Array, yaws: Array, count: int) -> list[Pose]:
    poses: list[Pose] = []
    left = np.argsort(-scores)
    while len(left) and len(poses) < count:
        pose = Pose.at(spots[left[0]], yaws[left[0]])
        poses.append(pose)
        turned = np.cos(yaws[left] - pose.yaw) < math.cos(APART[1])
        left = left[turned | (norm(spots[left] - pose.xy) > APART[0])]
    return poses
