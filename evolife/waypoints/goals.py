"""A goal, and the cells that count as having reached it."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.spatial import KDTree

from evolife.geometry import Array, densify, norm
from evolife.mapping.grid import FREE, OCCUPIED, Grid, dilate, distance_from, regions
from evolife.perception.objects import Body
from evolife.waypoints.working_map import Snapshot

STOPS_SHORT = 0.25  # Nav2's goal tolerance
BESIDE = 0.7  # which, with that, still leaves the robot within a metre
NEAR_ENOUGH = 0.75  # how much further than its reach a goal may be missed, if it is in an obstacle
TOUCHING = 0.3


@dataclass(frozen=True, eq=False)
class Goal:
    area: Array  # one point, or an object's outline
    reach: float = 0.0
    # A line to it with no wall on it.
    sight: Array = field(default_factory=lambda: np.zeros((0, 2)))

    @classmethod
    def beside(cls, body: Body) -> "Goal":
        return cls(body.outline, BESIDE - body.margin, np.array([body.seen_from.xy, body.spot[:2]]))

    def same_as(self, other: "Goal") -> bool:
        return self.reach == other.reach and np.array_equal(self.area, other.area)

    def gap_from(self, point: Array) -> float:
        return shapely.multipoints(self.area).convex_hull.distance(shapely.Point(point))


def arrival_cells(snapshot: Snapshot, reachable: Array, goal: Goal) -> Array:
    """The reachable cells that are within reach of the goal, or else the nearest."""
    grid = snapshot.grid
    cells = np.zeros(grid.cells.shape, bool)
    if not grid.contains(goal.area).any():
        return cells
    span = grid.span(goal.area, goal.reach + 2.5)
    window = grid.part(span)
    area = window.holding(np.zeros(window.cells.shape, np.uint8))
    area.fill(goal.area, 1)
    gaps = distance_from(area.cells.view(bool))
    standing = reachable[span] & np.isfinite(snapshot.costmap.cost[span])
    options = [(standing, NEAR_ENOUGH)]
    if len(goal.sight):
        options = _sides(window, snapshot.walls[span], standing, gaps, goal)
    for option, slack in options:
        if (near := option & (gaps <= goal.reach + slack)).any():
            cells[span] = near & (gaps <= max(goal.reach, gaps[near].min() + 0.02))
            break
    return cells


def _sides(
    window: Grid, walls: Array, standing: Array, gaps: Array, goal: Goal
) -> list[tuple[Array, float]]:
    """Floor with no wall between it and an object, surest first, with slack on the reach.

    A lidar cannot tell a wall from the table under the object. The camera can where it has
    looked today, and so can the line along which the object was seen.
    """
    within = standing & (gaps <= goal.reach + NEAR_ENOUGH)
    open_floor = within & (window.cells == FREE)
    line = densify(goal.sight, window.resolution)
    known = standing & (window.cells == FREE)
    line = line[window.holding(known).at(line, False)]
    viewpoint = line[-1] if len(line) else _nearest(window.holding(known), goal.sight[0])
    solid = window.holding(window.cells == OCCUPIED)
    in_view, spots = open_floor.copy(), window.centres(*np.nonzero(open_floor))
    in_view[in_view] = ~_crosses(solid.holding(dilate(solid.cells)), spots, viewpoint - spots)
    parts = regions(standing)
    connected = (parts == parts[window.index(viewpoint)]) & window.holding(known).at(
        viewpoint, False
    )
    offsets = window.centres(*np.indices(gaps.shape)) - goal.sight[-1]
    its_side = offsets @ (goal.sight[0] - goal.sight[-1]) > 0

    unwalled = within & ~_screened(
        within, window.holding(walls & (gaps > 0.07)), gaps, goal, 0.1, 1
    )
    # Nav2 stops short, so keep away from where a wall's corner might come between.
    open_to_it = ~dilate(_screened(within & (gaps <= 1), solid, gaps, goal, TOUCHING, 3), 5)
    return [
        (in_view & unwalled & open_to_it, 0),
        (in_view & unwalled, STOPS_SHORT),
        (open_floor & unwalled & its_side & connected, STOPS_SHORT),
        (in_view & its_side, STOPS_SHORT),  # an object that is placed poorly may lie in its wall
        (unwalled & its_side & connected, STOPS_SHORT),
        (open_floor & unwalled & connected, STOPS_SHORT),
        (in_view & its_side, NEAR_ENOUGH),
        (open_floor & unwalled & its_side, NEAR_ENOUGH),
        (known & its_side & connected, 2 * NEAR_ENOUGH),
        (unwalled & its_side, STOPS_SHORT),
        (open_floor & unwalled, STOPS_SHORT),
    ]


def _nearest(floor: Grid, point: Array) -> Array:
    """With the pose a little off, where an object was seen from may seem to lie in furniture."""
    spots = floor.centres(*np.nonzero(floor.cells & (floor.ranges_from(point) < NEAR_ENOUGH)))
    return spots[norm(spots - point).argmin()] if len(spots) else point


def _screened(
    among: Array, solid: Grid, gaps: Array, goal: Goal, touching: float, margin: int
) -> Array:
    """Those cells from which the way to an object passes within `margin` cells of something solid.

    Whatever is within `touching` of the object is taken for the object."""
    near = among & (gaps > touching)
    spots = solid.centres(*np.nonzero(near))
    edge = densify(np.vstack([goal.area, goal.area[0]]), solid.resolution)
    ways = edge[KDTree(edge).query(spots)[1]] - spots
    ways *= (1 - touching / np.maximum(norm(ways), touching))[:, None]
    near[near] = _crosses(solid.holding(dilate(solid.cells, margin)), spots, ways)
    return near


def _crosses(solid: Grid, starts: Array, ways: Array) -> Array:
    points = starts + np.linspace(0, 1, 40)[:, None, None] * ways
    return solid.at(points.reshape(-1, 2), False).reshape(40, -1).sum(axis=0) > 0
