"""Routes to a goal across the working map, cut into legs for Nav2."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from scipy.spatial import KDTree

from evolife.errors import Failure
from evolife.geometry import Array, Pose, densify, heading, length, mileage, norm
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, dilate, distance_from, regions
from evolife.perception.objects import Body
from evolife.waypoints.working_map import Snapshot

BESIDE = 0.7  # Nav2 stops up to 0.25 m short, which still leaves the robot within a metre
UNKNOWN_COST = 4.0
BARRIER_COST = 30.0  # crossing a shut door then costs as much as a detour of about 15 m
NEAR_ENOUGH = 0.75  # how much further than its reach a goal may be missed, if it is in an obstacle
STAND_OFF = 0.5  # from where a barrier would be touched
SHORTEST_LEG, LONGEST_LEG = 0.6, 2.0
REPLAN_AFTER = 4.0
TOUCHING = 0.3  # an obstacle this near to an object is taken for the object itself
STRAYED = 0.5
SPACING = 0.05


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


@dataclass(frozen=True, eq=False)
class Route:
    points: Array
    leg: Pose  # the next goal for Nav2
    last_leg: bool
    blocked: bool  # the points end in front of something that is in the way


class Router:
    """Keeps a path for as long as it holds, so that the robot does not dither between two."""

    def __init__(self) -> None:
        self._goal: Goal | None = None
        self._path = np.zeros((0, 2))
        self._costs = np.zeros(0)

    def route(self, snapshot: Snapshot, pose: Pose, goal: Goal) -> Route:
        costmap = _hopeful(snapshot)
        path = self._rest_of_path(costmap, pose, goal)
        if path is None:
            path = costmap.cheapest(pose.xy, _targets(costmap, pose, goal))
            if path is None:
                raise Failure("unreachable", "The map shows no way there.")
            self._goal, self._path = goal, densify(path, SPACING)
            self._costs, path = costmap.at(self._path), self._path
        return _cut(snapshot.costmap, path, pose, goal)

    def _rest_of_path(self, costmap: Costmap, pose: Pose, goal: Goal) -> Array | None:
        if self._goal is None or not goal.same_as(self._goal):
            return None
        gaps = norm(self._path - pose.xy)
        here = int(gaps.argmin())
        rest = self._path[here:]
        before, now = self._costs[here:], costmap.at(rest)
        changed = (now > 2 * before) | ((before == BARRIER_COST) & (now < BARRIER_COST))
        if changed.any() or gaps[here] > STRAYED or here * SPACING > REPLAN_AFTER:
            return None
        return np.vstack([pose.xy, rest])


def _hopeful(snapshot: Snapshot) -> Costmap:
    """Lets a route try unknown floor, and ask at a door, when the known way is far longer."""
    cost = snapshot.costmap.cost.copy()
    cost[snapshot.grid.cells == UNKNOWN] *= UNKNOWN_COST
    cost[snapshot.openable & np.isinf(cost)] = BARRIER_COST
    return Costmap(snapshot.grid, cost)


def _targets(costmap: Costmap, pose: Pose, goal: Goal) -> Array:
    """The reachable cells within reach of the goal, or else the nearest to it."""
    span = costmap.grid.span(goal.area, goal.reach + 2.0)
    window = costmap.grid.part(span)
    targets = np.zeros(costmap.cost.shape, bool)
    if not costmap.grid.contains(goal.area).any():
        return targets
    area = np.zeros(window.cells.shape, np.uint8)
    window.holding(area).fill(goal.area, 1)
    gaps = distance_from(area.view(bool))
    allowed = costmap.reachable(pose.xy)[span] & (costmap.cost[span] < BARRIER_COST)
    if len(goal.sight):
        allowed &= _same_side(window.holding(allowed & (window.cells == FREE)), gaps, goal)
    allowed &= gaps <= goal.reach + NEAR_ENOUGH
    if allowed.any():
        allowed &= gaps <= max(goal.reach, gaps[allowed].min())
        in_plain_sight = allowed & ~_screened(window, gaps, goal)
        targets[span] = in_plain_sight if in_plain_sight.any() else allowed
    return targets


def _screened(window: Grid, gaps: Array, goal: Goal) -> Array:
    """Where the robot might stop with something, perhaps a wall's corner, before the object."""
    screened = np.zeros(gaps.shape, bool)
    if len(goal.sight):
        near = (window.cells == FREE) & (gaps <= 1.0) & (gaps > TOUCHING)
        spots = window.centres(*np.nonzero(near))
        edge = densify(np.vstack([goal.area, goal.area[0]]), SPACING)
        ways = edge[KDTree(edge).query(spots)[1]] - spots
        shares = np.linspace(0, 1 - TOUCHING / np.maximum(norm(ways), TOUCHING), 25)
        lines = (spots + shares[..., None] * ways).reshape(-1, 2)
        solid = window.holding(dilate(window.cells == OCCUPIED, 3))
        screened[near] = solid.at(lines, False).reshape(shares.shape).any(axis=0)
    return dilate(screened, 5)  # Nav2 stops that far short


def _same_side(floor: Grid, gaps: Array, goal: Goal) -> Array:
    """The floor near an object that joins its line of sight without going round a wall.

    A map cannot tell a wall from the table under the object, but the line of sight can.
    """
    line = densify(goal.sight, SPACING)
    line = line[floor.at(line, False)]
    if not len(line):
        return np.ones(gaps.shape, bool)
    seed = floor.index(line[-1])
    near = regions(floor.cells & (gaps <= max(goal.reach, gaps[seed]) + 0.6))
    return near == near[seed]


def _cut(now: Costmap, path: Array, pose: Pose, goal: Goal) -> Route:
    """Ends a path before its first barrier, and picks the leg to drive next."""
    closed = np.isinf(now.at(path)) & (mileage(path) > 2 * SPACING)
    # One closed point is a corner that smoothing grazed. A barrier is deeper than that.
    barrier = np.flatnonzero(closed[:-2] & closed[1:-1] & closed[2:])
    if len(barrier):
        facing = path[min(barrier[0] + 8, len(path) - 1)]
        path = _up_to_barrier(now, path[: barrier[0]], facing)
    elif goal.reach:
        facing = goal.sight[-1] if len(goal.sight) else goal.area.mean(axis=0)
    else:
        facing = 2 * path[-1] - path[max(len(path) - 10, 0)]

    # Nav2 does not see what only depth saw, so the way to each leg's end must be straight.
    marks = mileage(path)
    end = int(np.searchsorted(marks, LONGEST_LEG, "right")) - 1
    while marks[end] > SHORTEST_LEG and not _direct(now, path[: end + 1]):
        end -= 2
    last = end == len(path) - 1
    ahead = facing if last else path[min(end + 6, len(path) - 1)]
    yaw = heading(ahead - path[end]) if norm(ahead - path[end]) > 0.1 or not last else pose.yaw
    bends = shapely.get_coordinates(shapely.LineString([path[0], *path]).simplify(0.005))
    return Route(bends, Pose.at(path[end], yaw), last, bool(len(barrier)))


def _up_to_barrier(now: Costmap, path: Array, inside: Array) -> Array:
    """Ends squarely in front of it if there is room, from where the lidar will see it open."""
    stand = Pose.at(path[-1], heading(inside - path[-1])).apply([-STAND_OFF, 0])
    kept = path[: max(len(path) - round(2 * STAND_OFF / SPACING), 1)]
    approach = densify(np.array([kept[-1], stand]), SPACING)
    if np.isfinite(now.at(approach)).all():
        return np.vstack([kept[:-1], approach])
    return path[: max(len(path) - round(STAND_OFF / SPACING), 1)]


def _direct(costmap: Costmap, path: Array) -> bool:
    return costmap.line_cost(path[[0, -1]]) <= 1.05 * float(costmap.at(path).mean()) * length(path)
