"""Routes to a goal across the working map, cut into legs for Nav2."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from evolife.errors import Failure
from evolife.geometry import Array, Pose, densify, heading, length, mileage, norm
from evolife.mapping.costmap import Costmap
from evolife.mapping.floor import DROP, FLOOR, FloorMap
from evolife.mapping.grid import UNKNOWN, dilate
from evolife.mapping.legs import BODY
from evolife.mapping.paths import quickly
from evolife.perception.frame import MAX_DEPTH
from evolife.waypoints.footing import Footing
from evolife.waypoints.giving_way import PASSES_IN, GivingWay
from evolife.waypoints.goals import NEAR_ENOUGH, Goal, arrival_cells
from evolife.waypoints.lookout import DUE_WITHIN, Lookout, first_doubt
from evolife.waypoints.working_map import Snapshot

UNKNOWN_COST = 4.0
BARRIER_COST = 30.0  # crossing a shut door then costs as much as a detour of about 15 m
LOCKED_COST = 600.0  # and a door that would not open is tried only where no other way is known
STAND_OFF = 0.5  # from where a barrier would be touched
SHORTEST_LEG, LONGEST_LEG = 0.6, 2.0
SHORTEST_STEP = 0.15
NEAREST_END = 0.45  # Nav2 would take a much nearer one as reached
REPLAN_AFTER = 4.0
STRAYED = 0.5
SPACING = 0.05
BRINK, BRINK_COST = 0.6, 4.0  # metres from a drop, and what its very edge costs extra
DOUBT_COST = 4.0  # crossing a small patch then costs as much as going to look at it
UNSEEN_PATCH = 0.6  # metres
PART_OF_IT = 0.7  # metres from a barrier, within which a person may be what closes the way
Pause = Literal["", "look", "wait"]


@dataclass(frozen=True, eq=False)
class Route:
    points: Array
    leg: Pose  # the next goal for Nav2
    last_leg: bool
    barriers: list[Pose]  # what the points end in front of, if anything; x runs through it
    pause: Pause = ""  # why they end early: to look at the floor, or to wait for a person
    disputed: bool = False  # SLAM's map, and so Nav2, has an obstacle on the leg that has gone
    brink: bool = False  # the leg is near a drop, and so short enough to be driven straight


class Router:
    """Keeps a path for as long as it holds, so that the robot does not dither between two."""

    def __init__(self, radius: float, floor: FloorMap) -> None:
        self._radius, self._floor = radius, floor
        self.lookout, self.giving_way = Lookout(), GivingWay(radius)
        self._goal: Goal | None = None
        self._path = np.zeros((0, 2))
        self._costs = np.zeros(0)
        self._abandoned: Goal | None = None

    def abandon(self) -> None:
        """The robot is not where it thought, so the goal that it is driving to means nothing."""
        self._abandoned, self._goal = self._goal, None

    def route(
        self, snapshot: Snapshot, footing: Footing, pose: Pose, goal: Goal, trail: Array
    ) -> Route:
        abandoned, self._abandoned = self._abandoned, None
        if abandoned and goal.same_as(abandoned):
            raise Failure("unreachable", "The saved map no longer matches.")
        now = self._cautious(snapshot, footing, pose)
        path = self._path_to(snapshot, now, pose, goal)
        path, facing, barriers = _up_to_any_barrier(now, path, goal)
        pause: Pause = ""
        if barriers and any(barriers[0].distance_to(p) < PART_OF_IT for p in snapshot.maybe_people):
            barriers, pause = [], "wait"
        doubt = first_doubt(footing, path)
        if doubt is not None and _near_enough(path, doubt, goal):
            path = path[: max(doubt - 2, 1)]
        elif doubt is not None and mileage(path)[doubt] < footing.blind + DUE_WITHIN:
            if look := self.lookout.plan(snapshot, footing, pose, path[doubt]):
                path, facing, barriers, pause = look.path, look.at, [], "look"
            else:
                self._give_up_looking(footing, path[doubt])
                path, facing, barriers, pause = pose.xy[None], path[doubt], [], "look"
        lane = np.vstack([trail, path])
        if (aside := self.giving_way.way_aside(now, footing, pose.xy, lane)) is not None:
            path, facing, barriers, pause = aside, path[-1], [], "wait"

        def is_direct(part: Array) -> bool:
            # Nav2 would set off on some long way round a person, so a leg ends short of one.
            straight, people = densify(part[[0, -1]], SPACING), snapshot.maybe_people
            return _direct(now, part) and not self.giving_way.in_the_way(people, straight)

        ahead = path[mileage(path) < 2 * SHORTEST_LEG]
        brink = bool(footing.grid.holding(footing.from_drop).at(ahead, np.inf).min() < BRINK)
        end = _end_of_step(now, path) if brink else _end_of_leg(is_direct, path)
        route = _with_leg(path, end, pose, facing)
        straight = densify(np.array([pose.xy, route.leg.xy]), SPACING)
        if self.giving_way.must_wait(snapshot, path, straight):
            # Someone who stands on the very spot is not waited for.
            beyond = pose.distance_to(path[-1]) - min(map(pose.distance_to, snapshot.legs))
            there = (
                not goal.reach and not pause and beyond < BODY / 2 and length(path) < LONGEST_LEG
            )
            waiting = not there or self.giving_way.waited < PASSES_IN
            return Route(np.array([pose.xy, pose.xy]), pose, True, [], "wait" if waiting else "")
        return replace(
            route,
            barriers=barriers,
            pause=pause,
            disputed=self._is_disputed(snapshot, path),
            brink=brink,
        )

    def _is_disputed(self, snapshot: Snapshot, path: Array) -> bool:
        ahead = path[mileage(path) < SHORTEST_LEG]
        span = snapshot.grid.span(ahead, self._radius)
        gone = snapshot.grid.part(span).centres(*np.nonzero(snapshot.cleared[span]))
        return bool((norm(gone[:, None] - ahead) < self._radius).any())

    def _cautious(self, snapshot: Snapshot, footing: Footing, pose: Pose) -> Costmap:
        """Keeps away from drops, from doubtful floor that is too near to see, and from people."""
        cost = snapshot.costmap.cost.copy()
        near = cost[footing.span]
        near *= 1 + BRINK_COST * np.maximum(1 - footing.from_drop / BRINK, 0)
        unseen = dilate(footing.doubtful, 2) & (footing.grid.ranges_from(pose.xy) < footing.blind)
        near[unseen] *= DOUBT_COST
        near *= self.giving_way.costs(snapshot, footing)
        return Costmap(snapshot.grid, cost)

    def _give_up_looking(self, footing: Footing, spot: Array) -> None:
        """What no viewpoint shows is taken for more of the drop beside it, or else for floor."""
        patch = footing.doubtful & (footing.grid.ranges_from(spot) < UNSEEN_PATCH)
        self._floor.assume(footing.grid.holding(patch & footing.brinks), DROP)
        self._floor.assume(footing.grid.holding(patch), FLOOR)

    def _path_to(self, snapshot: Snapshot, now: Costmap, pose: Pose, goal: Goal) -> Array:
        costmap = _hopeful(snapshot, now)
        if self._goal is None or not goal.same_as(self._goal):
            self.lookout.reset()
        path = self._rest_of_path(costmap, pose, goal)
        if path is not None and pose.distance_to(path[-1]) > MAX_DEPTH + goal.reach:
            return path  # nothing new has been seen of its end
        ends = arrival_cells(snapshot, costmap.reachable(pose.xy), goal)
        if path is None or not dilate(ends)[costmap.grid.index(path[-1])]:
            path = quickly(costmap, pose.xy, ends)
            if path is None:
                raise Failure("unreachable", "The map shows no way there.")
            self._goal, self._path = goal, densify(path, SPACING)
            self._costs, path = costmap.at(self._path), self._path
        return path

    def _rest_of_path(self, costmap: Costmap, pose: Pose, goal: Goal) -> Array | None:
        if self._goal is None or not goal.same_as(self._goal):
            return None
        gaps = norm(self._path - pose.xy)
        here = int(gaps.argmin())
        rest = self._path[here:]
        before, now = self._costs[here:], costmap.at(rest)
        changed = (now > 2 * before) | ((before >= BARRIER_COST) & (now < before))
        if changed.any() or gaps[here] > STRAYED or here * SPACING > REPLAN_AFTER:
            return None
        return np.vstack([pose.xy, rest])


def _hopeful(snapshot: Snapshot, now: Costmap) -> Costmap:
    """Lets a route try unknown floor, and ask at a door, when the known way is far longer."""
    cost = now.cost.copy()
    cost[snapshot.grid.cells == UNKNOWN] *= UNKNOWN_COST
    shut = snapshot.openable & np.isinf(cost)
    cost[shut] = np.where(snapshot.barred[shut], LOCKED_COST, BARRIER_COST)
    return Costmap(snapshot.grid, cost)


def _near_enough(path: Array, end: int, goal: Goal) -> bool:
    """A spot is not worth a detour to see the floor on the last bit of the way to it."""
    return not goal.reach and length(path[end:]) < NEAR_ENOUGH and length(path[:end]) > NEAREST_END


def _up_to_any_barrier(now: Costmap, path: Array, goal: Goal) -> tuple[Array, Array, list[Pose]]:
    """The path, the point to face at its end, and the barrier if it meets one."""
    closed = np.isinf(now.at(path)) & (mileage(path) > 2 * SPACING)
    # One closed point is a corner that smoothing grazed. A barrier is deeper than that.
    barrier = np.flatnonzero(closed[:-2] & closed[1:-1] & closed[2:])
    barriers = [_middle(path, closed, first) for first in barrier[:1]]
    if barriers:
        facing = path[min(barrier[0] + 8, len(path) - 1)]
        path = _up_to_barrier(now, path[: barrier[0]], facing)
    elif goal.reach:
        facing = goal.sight[-1] if len(goal.sight) else goal.area.mean(axis=0)
    else:
        facing = 2 * path[-1] - path[max(len(path) - 10, 0)]
    return path, facing, barriers


def _end_of_step(now: Costmap, path: Array) -> int:
    """Nav2 cuts corners and backs up to recover, so beside a drop the robot drives straight."""
    marks = mileage(path)
    end = int(np.searchsorted(marks, SHORTEST_LEG, "right")) - 1
    while marks[end] > SHORTEST_STEP and not _direct(now, path[: end + 1]):
        end -= 1
    return end


def _end_of_leg(is_direct: Callable[[Array], bool], path: Array) -> int:
    """Nav2 does not see what only depth saw, so the way to each leg's end must be straight."""
    marks = mileage(path)
    end = int(np.searchsorted(marks, LONGEST_LEG, "right")) - 1
    while marks[end] > SHORTEST_LEG and not is_direct(path[: end + 1]):
        end -= 2
    while end < len(path) - 1 and norm(path[end] - path[0]) < NEAREST_END:
        end += 1
    return end


def _with_leg(path: Array, end: int, pose: Pose, facing: Array) -> Route:
    last = end == len(path) - 1
    ahead = facing if last else path[min(end + 6, len(path) - 1)]
    yaw = heading(ahead - path[end]) if norm(ahead - path[end]) > 0.1 or not last else pose.yaw
    bends = shapely.get_coordinates(shapely.LineString([path[0], *path]).simplify(0.005))
    return Route(bends, Pose.at(path[end], yaw), last, [])


def _middle(path: Array, closed: Array, first: int) -> Pose:
    """Of the closed stretch that starts at `first`."""
    last = min(first + int(np.argmin(np.append(closed[first:], False))), len(path) - 1)
    return Pose.at((path[first - 1] + path[last]) / 2, heading(path[last] - path[first - 1]))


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
