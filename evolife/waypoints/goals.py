"""A goal, and the cells that count as having reached it."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.spatial import KDTree

from evolife.geometry import Array, densify, norm
from evolife.mapping.grid import FREE, OCCUPIED, Grid, dilate, distance_from, regions
from evolife.perception.objects import Body

STOPS_SHORT = 0.25  # Nav2's goal tolerance
BESIDE = 0.7  # which, with that, still leaves the robot within a metre
NEAR_ENOUGH = 0.75  # how much further than its reach a goal may be missed, if it is in an obstacle
TOUCHING = 0.3  # an obstacle this near to an object is taken for the object itself


@dataclass(frozen=True, eq=False)
class Goal:
    area: Array  # one point, or an object's outline
    reach: float = 0.0
    sight: Array = field(
        default_factory=lambda: np.zeros((0, 2))
    )  # a line to it with no wall on it

    @classmethod
    def beside(cls, body: Body) -> "Goal":
        return cls(body.outline, BESIDE, np.array([body.seen_from.xy, body.spot[:2]]))

    def same_as(self, other: "Goal") -> bool:
        return self.reach == other.reach and np.array_equal(self.area, other.area)

    def gap_from(self, point: Array) -> float:
        return shapely.multipoints(self.area).convex_hull.distance(shapely.Point(point))


def arrival_cells(grid: Grid, standing: Array, goal: Goal) -> Array:
    """Those of the cells in `standing` that are within reach of the goal, or else the nearest."""
    cells = np.zeros(grid.cells.shape, bool)
    if not grid.contains(goal.area).any():
        return cells
    span = grid.span(goal.area, goal.reach + 2.5)
    window = grid.part(span)
    area = window.holding(np.zeros(window.cells.shape, np.uint8))
    area.fill(goal.area, 1)
    gaps = distance_from(area.cells.view(bool))
    options = [standing[span]]
    if len(goal.sight):
        options = _sides(window, standing[span] & (window.cells == FREE), gaps, goal)
    for limit in (goal.reach, goal.reach + STOPS_SHORT, goal.reach + NEAR_ENOUGH):
        for option in options:
            if (near := option & (gaps <= limit)).any():
                cells[span] = near & (gaps <= max(goal.reach, gaps[near].min() + 0.02))
                return cells
    return cells


def _sides(window: Grid, floor: Array, gaps: Array, goal: Goal) -> list[Array]:
    """The floor that has no wall between it and an object, surest first.

    A map cannot tell a wall from the table under the object, but the line of sight can.
    """
    line = densify(goal.sight, window.resolution)
    line = line[window.holding(floor).at(line, False)]
    if not len(line):
        return [floor & ~_screened(window, gaps, goal), floor]
    seed = line[-1]
    joined = regions(floor & (gaps <= max(goal.reach, gaps[window.index(seed)]) + 0.3), 8)
    joined = joined == joined[window.index(seed)]
    near = floor & (gaps <= goal.reach + STOPS_SHORT)
    spots = window.centres(*np.nonzero(near))
    near[near] = ~_crosses(window.holding(dilate(window.cells == OCCUPIED)), spots, seed - spots)
    return [near & ~_screened(window, gaps, goal), near, joined]


def _screened(window: Grid, gaps: Array, goal: Goal) -> Array:
    """Where the robot might stop with something, perhaps a wall's corner, before the object."""
    near = (window.cells == FREE) & (gaps <= 1.0) & (gaps > TOUCHING)
    spots = window.centres(*np.nonzero(near))
    edge = densify(np.vstack([goal.area, goal.area[0]]), window.resolution)
    ways = edge[KDTree(edge).query(spots)[1]] - spots
    ways *= (1 - TOUCHING / np.maximum(norm(ways), TOUCHING))[:, None]
    near[near] = _crosses(window.holding(dilate(window.cells == OCCUPIED, 3)), spots, ways)
    return dilate(near, round(STOPS_SHORT / window.resolution))


def _crosses(solid: Grid, starts: Array, ways: Array) -> Array:
    points = starts + np.linspace(0, 1, 40)[:, None, None] * ways
    return solid.at(points.reshape(-1, 2), False).reshape(40, -1).sum(axis=0) > 0
