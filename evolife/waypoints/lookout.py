"""Looking at doubtful floor before a route enters it, from far enough for the camera to see it."""

import math
from dataclasses import dataclass

import numpy as np

from evolife.geometry import Array, Pose, densify, mileage, norm
from evolife.mapping.costmap import LAST_RESORT, Costmap, Search
from evolife.mapping.grid import OCCUPIED, Grid, dilate
from evolife.waypoints.footing import HALF_A_FLIGHT, Footing
from evolife.waypoints.working_map import Snapshot

# Metres.
DUE_WITHIN = 0.9  # beyond the blind distance. From further off, driving on may well show it
IN_VIEW = 0.1  # beyond the blind distance
STOPS_SHORT = 0.25  # Nav2's goal tolerance
NEAREST_VIEWPOINT, THERE = 0.5, 0.36
SAME_PATCH = 0.5
FACING = math.radians(20)
MOST_LOOKS = 3
MOST_TRIED = 500  # viewpoints, for a line of sight


@dataclass(frozen=True, eq=False)
class Look:
    """A way to a viewpoint, which may be where the robot stands, and the point to face there."""

    path: Array
    at: Array


class Lookout:
    """Keeps to one viewpoint until it has looked from there, and counts looks that did not help."""

    def __init__(self) -> None:
        self._pending: Look | None = None
        self._taken: list[Array] = []

    def reset(self) -> None:
        self._pending, self._taken = None, []

    def saw_from(self, pose: Pose) -> None:
        look = self._pending
        there = look and pose.distance_to(look.path[-1]) < THERE
        if look and there and abs(pose.bearing_to(look.at)) < FACING:
            self._taken.append(look.at)
            self._pending = None

    def plan(self, snapshot: Snapshot, footing: Footing, pose: Pose, spot: Array) -> Look | None:
        """For the first doubtful `spot` of a route. None if no viewpoint will show it."""
        if math.isinf(footing.blind):
            return None
        pending, search = self._pending, None
        if pending and norm(pending.at - spot) < 2 * SAME_PATCH:
            search = _search(snapshot, footing, pose)
            if kept := _way_to(pending.path[-1], search, pose, pending.at):
                return kept
        looks = sum(norm(taken - spot) < SAME_PATCH for taken in self._taken)
        if looks >= MOST_LOOKS:
            return None
        # Seeing any part of a flight tells whether it is there, so try the far part first.
        aim, least = (spot, footing.blind) if looks else _far_part(footing, spot)
        opaque = (footing.grid.cells == OCCUPIED) & (
            footing.from_drop > 2 * footing.grid.resolution
        )
        repeated = any(norm(taken - aim) < 0.2 for taken in self._taken)
        if not repeated and _shows(footing.grid.holding(opaque), pose.xy[None], aim, least)[0]:
            self._pending = Look(pose.xy[None], aim)
        else:
            search = search or _search(snapshot, footing, pose)
            self._pending = _viewpoint(search, footing.grid.holding(opaque), pose, aim, least)
        return self._pending


def first_doubt(footing: Footing, path: Array) -> int | None:
    """The index of a path's first point on doubtful floor. Grazing a patch does not count."""
    doubtful = footing.is_doubtful(path) & (mileage(path) > 0.05)
    found = np.flatnonzero(doubtful[:-1] & doubtful[1:])
    return int(found[0]) if len(found) else None


def _far_part(footing: Footing, spot: Array) -> tuple[Array, float]:
    """The middle of the flights that would cover a spot, and how far off to stand from that."""
    near = footing.middles & (footing.grid.ranges_from(spot) < 1.5 * HALF_A_FLIGHT)
    if not near.any() or footing.brinks[footing.grid.index(spot)]:
        return spot, footing.blind
    middles = footing.grid.centres(*np.nonzero(near))
    aim = middles[norm(middles - middles.mean(axis=0)).argmin()]
    return aim, max(footing.blind - HALF_A_FLIGHT / 2, footing.blind / 2)


def _search(snapshot: Snapshot, footing: Footing, pose: Pose) -> Search:
    cost = snapshot.costmap.cost[footing.span].copy()
    cost[
        (footing.doubtful | (footing.grid.cells < 0)) & (footing.grid.ranges_from(pose.xy) > 0.1)
    ] = np.inf
    return Search(Costmap(footing.grid, cost), pose.xy)


def _viewpoint(search: Search, opaque: Grid, pose: Pose, aim: Array, least: float) -> Look | None:
    """The one that adds least to the way there."""
    ranges, costmap = opaque.ranges_from(aim), search.costmap
    usable = np.isfinite(search.totals) & (costmap.cost < LAST_RESORT)
    usable &= (ranges > least + IN_VIEW + STOPS_SHORT) & (ranges < least + 2 * DUE_WITHIN)
    usable &= opaque.ranges_from(pose.xy) > NEAREST_VIEWPOINT
    usable[::2], usable[:, ::2] = False, False
    order = np.argsort((search.totals + ranges)[usable])[:MOST_TRIED]
    spots = opaque.centres(*np.argwhere(usable)[order].T)
    # A line with room to spare still holds where Nav2 stops.
    for solid in (dilate(opaque.cells, 2) & (ranges > 0.3), opaque.cells):
        if len(showing := spots[_shows(opaque.holding(solid), spots, aim, least)]):
            return _way_to(showing[0], search, pose, aim)
    return None


def _way_to(viewpoint: Array, search: Search, pose: Pose, aim: Array) -> Look | None:
    if pose.distance_to(viewpoint) < THERE:
        return Look(viewpoint[None], aim)
    cell = np.array(search.costmap.grid.index(viewpoint))
    if np.isinf(search.totals[tuple(cell)]):
        return None
    path = search.costmap.smooth(search.path_to(cell))
    return Look(densify(path, search.costmap.grid.resolution), aim)


def _shows(opaque: Grid, spots: Array, aim: Array, least: float) -> Array:
    lines = spots + np.linspace(0, 0.95, 60)[:, None, None] * (aim - spots)
    hidden = opaque.at(lines.reshape(-1, 2), False).reshape(60, -1).any(axis=0)
    return ~hidden & (norm(spots - aim) > least + IN_VIEW)
