"""A few reachable, well-spaced places to drive to next, favouring what the camera has not seen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from evolife.geometry import Array, Pose, along, densify, length, norm, wrap
from evolife.mapping.costmap import LAST_RESORT, Costmap, Search
from evolife.mapping.grid import FREE, dilate, regions
from evolife.waypoints.doorways import NEAREST, Doorways, spaces_of
from evolife.waypoints.working_map import Snapshot

MOST_CANDIDATES, MOST_EXPLORATIONS = 12, 8
MOST_FRONTIERS = 40
SPACING = 1.0
FRONTIER_SPACING = 2.0
LEAST_ANGLE = math.radians(20)
SMALLEST_UNSEEN = 0.25  # square metres
UNSEEN_WINDOW = 5.0
STROLLS = (4.5, 2.0)
COARSER = 2  # cells a side


@dataclass(frozen=True, eq=False)
class Candidate:
    route: Array
    unseen: float = 0.0  # square metres that the camera has yet to see from there
    doorway: bool = False

    @property
    def point(self) -> Array:
        return self.route[-1]

    @cached_property
    def on_floor(self) -> Array:
        """Close points along its route, in three dimensions."""
        points = densify(self.route, 0.1)
        return np.column_stack([points, np.zeros(len(points))])

    @cached_property
    def distance(self) -> float:
        return length(self.route)


def propose(snapshot: Snapshot, pose: Pose, trail: Array, since: float) -> list[Candidate] | None:
    """None if the nearest unseen floor may lie beyond the snapshot's reach."""
    spaces = spaces_of(snapshot)[::COARSER, ::COARSER]
    search, snapshot = _search_known_floor(snapshot, pose), snapshot.thinned(COARSER)
    search.totals[snapshot.costmap.cost >= LAST_RESORT] = np.inf  # no spot to stop at
    frontiers = list(_frontiers(snapshot, search, snapshot.looked))
    if (
        min((search.totals[tuple(cell)] for cell, _ in frontiers), default=math.inf)
        > snapshot.reach
    ):
        return None
    # Small things and things that have moved are missed from afar, so then go round again.
    frontiers = frontiers or list(_frontiers(snapshot, search, snapshot.looked_closely_at >= since))
    frontiers.sort(key=lambda frontier: search.totals[tuple(frontier[0])] - worth(frontier[1]))

    doorways, chosen = Doorways(snapshot, spaces, search, trail), list[Candidate]()
    for cell, unseen in chain(frontiers, _strolls(snapshot, search)):
        if len(chosen) == MOST_CANDIDATES:
            break
        stop = doorways.first_stop(cell)
        cell = cell if stop is None else stop
        point = snapshot.grid.centres(*cell)
        exploring = unseen > 0
        if not snapshot.looked[tuple(cell)]:
            unseen = unseen or _unseen_around(snapshot, point)
        twin = next((n for n, c in enumerate(chosen) if norm(c.point - point) < SPACING), None)
        if twin is not None:
            chosen[twin] = replace(chosen[twin], unseen=max(chosen[twin].unseen, unseen))
        elif len(chosen) < MOST_EXPLORATIONS if exploring else _new_direction(point, chosen, pose):
            route = search.costmap.straighten(search.path_to(cell))
            chosen.append(Candidate(route, unseen, stop is not None))
    return sorted(chosen, key=lambda candidate: -pose.bearing_to(candidate.point))


def _search_known_floor(snapshot: Snapshot, pose: Pose) -> Search:
    """Only the fine cells can tell whether the robot fits through a gap."""
    grid, cost = snapshot.grid, snapshot.costmap.cost.copy()
    cost[grid.cells != FREE] = np.inf
    cost[~Costmap(grid, cost).reachable(pose.xy)] = np.inf
    return Search(Costmap(grid, cost).coarser(COARSER), pose.xy)


def worth(unseen: float) -> float:
    """The metres of driving that seeing so many square metres of floor is worth."""
    return 0.3 * min(unseen, 12.0)


def _frontiers(snapshot: Snapshot, search: Search, looked: Array) -> Iterator[tuple[Array, float]]:
    """Reachable cells on the edge of what was looked at, nearest first, with the area beyond."""
    grid = snapshot.grid
    parts = regions(~looked & (snapshot.costmap.cost < LAST_RESORT))
    large = np.bincount(parts.ravel()) * grid.resolution**2 >= SMALLEST_UNSEEN
    large[0] = False
    parts[~large[parts]] = 0
    edge = dilate(parts > 0) & looked & np.isfinite(search.totals) & (search.totals > NEAREST)
    cells = np.argwhere(edge)
    # The middle of an opening shows more than its edge.
    cells = cells[np.argsort(search.totals[edge] - 2 * np.minimum(snapshot.clearance[edge], 1))]
    for cell in islice(_spaced(cells, FRONTIER_SPACING / grid.resolution), MOST_FRONTIERS):
        part = parts[grid.about(cell, grid.resolution)].max()
        beyond = parts[grid.about(cell, UNSEEN_WINDOW / 2)] == part
        yield cell, np.count_nonzero(beyond) * grid.resolution**2


def _strolls(snapshot: Snapshot, search: Search) -> Iterator[tuple[Array, float]]:
    """Cells a short drive away down every branch of the floor, for moves that do not explore."""
    for distance in STROLLS:
        ring = np.abs(search.totals - distance) < snapshot.grid.resolution
        cells = np.argwhere(ring)[np.argsort(-snapshot.clearance[ring], kind="stable")]
        yield from ((one, 0.0) for one in _spaced(cells, 1.5 * SPACING / snapshot.grid.resolution))


def _spaced(cells: Array, apart: float) -> Iterator[Array]:
    """Each that is not near an earlier one."""
    while len(cells):
        yield cells[0]
        cells = cells[norm(cells - cells[0]) > apart]


def _unseen_around(snapshot: Snapshot, point: Array) -> float:
    span = snapshot.grid.span(point, UNSEEN_WINDOW / 2)
    parts = regions(~snapshot.looked[span] & (snapshot.costmap.cost[span] < LAST_RESORT))
    own = (parts == parts[snapshot.grid.part(span).index(point)]) & (parts > 0)
    area = float(own.sum() * snapshot.grid.resolution**2)
    return area if area >= SMALLEST_UNSEEN else 0.0


def _new_direction(point: Array, chosen: list[Candidate], pose: Pose) -> bool:
    """Whether the others' routes, when they are as far out, lie well to one side of `point`."""
    others = (along(candidate.route, pose.distance_to(point)) for candidate in chosen)
    bearing = pose.bearing_to(point)
    return all(abs(wrap(pose.bearing_to(other) - bearing)) >= LEAST_ANGLE for other in others)
