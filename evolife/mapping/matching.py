"""Finding where scans lie in a saved map, and refusing when that is not certain."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import fft
from scipy.ndimage import map_coordinates
from scipy.optimize import least_squares

from evolife.geometry import Array, Pose, norm, wrap
from evolife.mapping.grid import FREE, OCCUPIED, Grid, distance_from
from evolife.mapping.scan import Scan

THINNING = 0.1  # one point a square of this size, so that near walls do not outvote far ones
COARSE_CELL = 0.2
COARSE_ANGLES = np.radians(np.arange(0, 360, 3))
GUESSES = 12
ON_WALL = 0.12
CONFLICT_WEIGHT = 2.0

# A match is certain when enough wall agrees, little contradicts it, and no rival comes close.
# Each row is (least metres of wall, least agreement, most conflict): less wall must fit better.
CERTAIN = ((13.0, 0.8, 0.015), (20.0, 0.85, 0.04), (25.0, 0.6, 0.08))
LEAST_LEAD = 0.15


@dataclass(frozen=True)
class Fit:
    transform: Pose  # from the scans' frame to the map's
    agreement: float  # the share of points that lie on the map's obstacles
    conflict: float  # the share that lie on its free floor, or were seen through its obstacles
    wall: float  # metres of obstacle that agree

    @property
    def score(self) -> float:
        return self.agreement - CONFLICT_WEIGHT * self.conflict

    @property
    def certain(self) -> bool:
        return any(
            self.wall >= w and self.agreement >= a and self.conflict <= c for w, a, c in CERTAIN
        )


class Evidence:
    """The points of some scans, each with the spot that it was seen from."""

    def __init__(self, scans: Sequence[Scan]) -> None:
        points = np.vstack([scan.points for scan in scans])
        origins = np.vstack([np.broadcast_to(scan.origin, scan.points.shape) for scan in scans])
        _, kept = np.unique(np.floor(points / THINNING), axis=0, return_index=True)
        self.points, self.origins = points[kept], origins[kept]
        self.robot = scans[-1].origin

    @cached_property
    def rays(self) -> Array:
        """Samples along each beam, short of its end."""
        beams = self.points - self.origins
        ranges = np.maximum(norm(beams), 1e-6)[:, None]
        steps = np.minimum(np.arange(0, ranges.max(), 0.05), np.maximum(ranges - 0.4, 0))
        return self.origins[:, None] + (steps / ranges)[..., None] * beams[:, None]


class Matcher:
    """Fits evidence to one saved map."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._distance = distance_from(grid.cells == OCCUPIED, grid.resolution)

    @cached_property
    def area(self) -> int:
        return int((self.grid.cells == FREE).sum())

    def holds(self, other: "Matcher", transform: Pose) -> bool:
        """Whether another map, so moved, is of this floor: its walls are walls here too."""
        walls = transform.apply(other.grid.centres(*np.nonzero(other.grid.cells == OCCUPIED)))
        agrees = self.grid.holding(self._distance).at(walls, np.inf) <= ON_WALL
        on_floor = ~agrees & (self.grid.at(walls) == FREE)
        return bool(agrees.mean() > 0.5 and on_floor.mean() <= CERTAIN[0][2])

    def search(self, evidence: Evidence, within: Array | None = None) -> list[Fit]:
        """The best few fits anywhere in the map, or with the robot in the mask `within`."""
        guesses = self._guesses(evidence, within)
        return [self.judge(evidence, self.refine(evidence, guess)) for guess in guesses]

    def refine(self, evidence: Evidence, guess: Pose) -> Pose:
        pivot = Pose.at(evidence.robot)
        local = evidence.points - evidence.robot
        start = guess @ pivot

        def gaps(nudge: Array) -> Array:
            pixels = self.grid.pixels((start @ Pose(*nudge)).apply(local))
            distances = map_coordinates(self._distance, pixels.T[::-1], float, order=1, cval=1.0)
            return np.concatenate([distances, 0.05 * nudge])  # stays put where walls say nothing

        def slopes(nudge: Array) -> Array:
            steps = np.diag([0.02, 0.02, 0.004])
            return np.column_stack(
                [(gaps(nudge + s) - gaps(nudge - s)) / 2 / s.sum() for s in steps]
            )

        best = least_squares(gaps, np.zeros(3), slopes, loss="cauchy", f_scale=0.08, max_nfev=15)
        return start @ Pose(*best.x) @ pivot.inverse()

    def judge(self, evidence: Evidence, transform: Pose) -> Fit:
        points = transform.apply(evidence.points)
        agrees = self.grid.holding(self._distance).at(points, np.inf) <= ON_WALL
        on_floor = ~agrees & (self.grid.at(points) == FREE)
        rays = transform.apply(evidence.rays.reshape(-1, 2))
        through = (self.grid.at(rays) == OCCUPIED).reshape(len(points), -1).any(axis=1)
        # A beam that ends on a wall may well have grazed one, so only the others count.
        conflict = on_floor | (through & ~agrees)
        return Fit(transform, agrees.mean(), conflict.mean(), agrees.sum() * THINNING)

    @cached_property
    def _likelihood(self) -> Grid:
        fine = np.exp(-0.5 * (np.minimum(self._distance, 2) / COARSE_CELL) ** 2)
        fine[(self.grid.cells == FREE) & (self._distance > 2 * COARSE_CELL)] = -0.5
        scale = self.grid.resolution / COARSE_CELL
        cells = cv2.resize(fine, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return Grid(cells, COARSE_CELL, self.grid.origin)

    def _guesses(self, evidence: Evidence, within: Array | None) -> list[Pose]:
        """Correlates the points with the map at every heading, and keeps the distinct peaks."""
        field, local = self._likelihood, evidence.points - evidence.robot
        height, width = field.cells.shape
        reach = math.ceil(norm(local).max() / COARSE_CELL) + 1
        shape = [fft.next_fast_len(side + reach, real=True) for side in (height, width)]
        spectrum = fft.rfft2(field.cells, shape)
        peaks = []
        barred = np.zeros(field.cells.shape, bool)
        if within is not None:
            barred = self.grid.holding(within.astype(np.uint8)).onto(field, 0) == 0
        for angle in COARSE_ANGLES:
            columns, rows = np.rint(Pose(yaw=angle).apply(local) / COARSE_CELL).astype(int).T
            stamp = np.zeros(shape, np.float32)
            np.add.at(stamp, (rows % shape[0], columns % shape[1]), 1)
            scores = fft.irfft2(spectrum * fft.rfft2(stamp).conj(), shape)[:height, :width]
            scores[barred] = -np.inf
            for _ in range(4):
                row, column = np.unravel_index(scores.argmax(), scores.shape)
                if np.isinf(scores[row, column]):
                    break
                spot = field.centres(np.array(row), np.array(column))
                peaks.append((scores[row, column], Pose.at(spot, angle + field.origin.yaw)))
                scores[field.span(spot, 1.0)] = -np.inf
        distinct: list[Pose] = []
        for _, pose in sorted(peaks, key=lambda peak: -peak[0]):
            if len(distinct) < GUESSES and all(_apart(pose, other) for other in distinct):
                distinct.append(pose)
        return [pose @ Pose.at(-evidence.robot) for pose in distinct]


def _apart(one: Pose, other: Pose) -> bool:
    return one.distance_to(other.xy) > 0.7 or abs(wrap(one.yaw - other.yaw)) > math.radians(10)


def locate(
    evidence: Evidence, maps: Mapping[int, Matcher], within: Mapping[int, Array] | None = None
) -> tuple[int, Fit] | None:
    """Which map the evidence belongs to and where, or None unless that is certain.

    `within` may hold, for any of the maps, a mask of the cells where the robot is said to be.
    """
    if not maps or len(evidence.points) * THINNING < CERTAIN[0][0]:
        return None
    masks = within or {}
    fits = [(key, fit) for key in maps for fit in maps[key].search(evidence, masks.get(key))]
    best_score = max((fit.score for _, fit in fits), default=0)
    close = [(key, fit) for key, fit in fits if fit.score > best_score - LEAST_LEAD]
    certain = [(key, fit) for key, fit in close if fit.certain]
    if not certain:
        return None
    # One floor may have been saved twice, in parts. The larger part then stands for both.
    key, best = max(certain, key=lambda found: (maps[found[0]].area, found[1].score))
    robot = Pose.at(evidence.robot)
    for other, rival in close:
        if other == key:
            if _apart(best.transform @ robot, rival.transform @ robot):
                return None
        elif not maps[key].holds(maps[other], best.transform @ rival.transform.inverse()):
            return None
    return key, best
