"""The coarse search: where in a whole map some points might lie."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from evolife.geometry import Array, Pose, norm
from evolife.mapping.grid import FREE, Grid

CELL = 0.25
LARGEST_CELL = 1.0  # coarser than this, rooms cannot be told apart
MOST_CELLS = 2_000_000
REACH = 20.0
APART = (0.7, math.radians(10))  # poses that differ by more are different answers
PEAKS_A_HEADING = 24
FLOOR_PENALTY = 0.5
TO_REAL = cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE
LIKELY = 0.35  # the mean score of a point, which is about 0.8 where all lie on walls
PROMISING = 0.2  # the share of headings that is tried again, after cells twice as large


class Correlator:
    def __init__(self, grid: Grid, distance: Array) -> None:
        """`distance` holds the metres from each of the grid's cells to an obstacle."""
        cell = max(CELL, grid.resolution * max(1, math.sqrt(grid.cells.size / MOST_CELLS)))
        usable = cell <= LARGEST_CELL and min(grid.cells.shape) * grid.resolution >= cell
        self._fields = [_Field(grid, distance, side) for side in (2 * cell, cell) if usable]

    def guesses(self, points: Array, count: int, within: Array | None = None) -> list[Pose]:
        """The best distinct poses for a robot that sees `points` around itself."""
        points = points[norm(points) < REACH]
        if not self._fields or not len(points):
            return []
        rough, fine = self._fields
        yaws = fine.headings(points)
        best = np.zeros(len(yaws) // 2)
        for number, scores in rough.scores(points, yaws[::2], within):
            best[number] = scores.max()
        merits = np.interp(yaws, yaws[::2], best, period=math.tau)
        wanted = merits >= np.quantile(merits, 1 - PROMISING)

        peaks, least = [], 0.0
        for number, scores in fine.scores(points, yaws, within, wanted):
            least = max(least, scores.max() / 2)
            at = np.flatnonzero((scores > least) & (scores == cv2.dilate(scores, None)))
            rows, columns = np.divmod(at, scores.shape[1])
            found = np.column_stack([scores[rows, columns], rows, columns, 0 * rows + yaws[number]])
            peaks.append(found[np.argsort(-found[:, 0])[:PEAKS_A_HEADING]])
        scores, rows, columns, yaws = np.vstack(peaks).T
        grid = fine.likelihood
        return _distinct(scores, grid.centres(rows, columns), yaws + grid.origin.yaw, count)

    def all_likely(self, points: Array, count: int, within: Array) -> list[Pose]:
        """Not only peaks: poses two cells apart or less, wherever the points fit fairly well."""
        points = points[norm(points) < REACH]
        if not self._fields or not len(points):
            return []
        fine, likely = self._fields[1], []
        yaws, grid = fine.headings(points), fine.likelihood
        for number, scores in fine.scores(points, yaws, within):
            rows, columns = np.nonzero(scores > LIKELY * len(points))
            found = np.column_stack([scores[rows, columns], rows, columns, 0 * rows + yaws[number]])
            likely.append(found[np.argsort(-found[:, 0])[: 4 * count]])
        scores, rows, columns, yaws = np.vstack(likely).T
        spots, apart = grid.centres(rows, columns), 1.2 * grid.resolution
        return _distinct(scores, spots, yaws + grid.origin.yaw, count, apart)


class _Field:
    """How likely a lidar is to return a point from each cell."""

    def __init__(self, grid: Grid, distance: Array, cell: float) -> None:
        self._grid = grid
        size = np.ceil(np.array(grid.cells.shape) * grid.resolution / cell).astype(int)
        self.likelihood = layout = Grid(np.zeros(size, np.float32), cell, grid.origin)
        distance = grid.holding(distance).onto(layout, REACH)
        layout.cells[:] = np.exp(-0.5 * (np.minimum(distance, 8 * cell) / cell) ** 2)
        layout.cells[self._anywhere_in(grid.cells == FREE) & (distance > 2 * cell)] = -FLOOR_PENALTY

    def headings(self, points: Array) -> Array:
        """So many that most points are never a cell from where they belong."""
        cells = np.quantile(norm(points), 0.75) / self.likelihood.resolution
        count = 4 * int(np.clip(cells * math.pi / 3, 15, 45))
        return np.arange(count) * math.tau / count

    def scores(
        self, points: Array, yaws: Array, within: Array | None, wanted: Array | None = None
    ) -> Iterator[tuple[int, Array]]:
        """For each of `yaws`, which go evenly round: its index, and the score at every cell."""
        field, beams = self.likelihood.cells, points @ [1, 1j] / self.likelihood.resolution
        barred = None if within is None else ~self._anywhere_in(within)
        reach, half = math.ceil(abs(beams).max()) + 1, len(yaws) // 2
        height, width = field.shape
        shape = [2 * cv2.getOptimalDFTSize((side + reach + 1) // 2) for side in field.shape]
        spectrum = cv2.dft(np.pad(field, [(0, shape[0] - height), (0, shape[1] - width)]))
        for first in range(half):
            if not (pair := [n for n in (first, first + half) if wanted is None or wanted[n]]):
                continue
            turned = np.round(beams * np.exp(1j * yaws[first]))
            cells = (
                turned.imag.astype(int) % shape[0] * shape[1] + turned.real.astype(int) % shape[1]
            )
            stamp = np.bincount(cells, minlength=math.prod(shape)).astype(np.float32)
            seen = cv2.dft(stamp.reshape(shape))
            for number in pair:  # half a turn conjugates a spectrum, so one serves two headings
                product = cv2.mulSpectrums(spectrum, seen, 0, conjB=number == first)
                scores = cv2.idft(product, flags=TO_REAL, nonzeroRows=height)[:height, :width]
                if barred is not None:
                    scores[barred] = 0
                yield number, scores

    def _anywhere_in(self, mask: Array) -> Array:
        """Which of its cells hold any of a mask over the map's."""
        side = math.ceil(self.likelihood.resolution / self._grid.resolution) | 1
        spread = cv2.dilate(mask.astype(np.uint8), np.ones((side, side), np.uint8))
        return self._grid.holding(spread).onto(self.likelihood, 0) > 0


def _distinct(
    scores: Array, spots: Array, yaws: Array, count: int, apart: float = APART[0]
) -> list[Pose]:
    poses: list[Pose] = []
    left = np.argsort(-scores)
    while len(left) and len(poses) < count:
        pose = Pose.at(spots[left[0]], yaws[left[0]])
        poses.append(pose)
        turned = np.cos(yaws[left] - pose.yaw) < math.cos(APART[1])
        left = left[turned | (norm(spots[left] - pose.xy) > apart)]
    return poses
