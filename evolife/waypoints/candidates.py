"""A few reachable, well-spaced places to drive to next, favouring what the camera has not seen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from evolife.geometry import Array, Pose, along, length, norm, wrap
from evolife.mapping.costmap import LAST_RESORT, Costmap, Search
from evolife.mapping.grid import FREE, dilate, regions
from evolife.waypoints.doorways import NEAREST, Doorways
from evolife.waypoints.working_map import Snapshot

MOST_CANDIDATES, MOST_EXPLORATIONS = 12, 8
MOST_FRONTIERS = 40
SPACING = 1.0
FRONTIER_SPACING = 2.0
LEAST_ANGLE = math.radians(20)
SMALLEST_UNSEEN = 0.25  # square metres
UNSEEN_WINDOW = 5.0
STROLLS = (4.5, 2.0)


@dataclass(frozen=True, eq=False)
class Candidate:
    route: Array
    unseen: float = 0.0  # square metres that the camera has yet to see from there
    doorway: bool = False

    @property
    def point(self) -> Array:
        return self.route[-1]

    @property
    def distance(self) -> float:
        return length(self.route)


def propose(snapshot: Snapshot, pose: Pose, trail: Array, since: float) -> list[Candidate]:
    known = np.where(snapshot.grid.cells == FREE, snapshot.costmap.cost, np.inf)
    search = Search(Costmap(snapshot.grid, known), pose.xy)
    doorways = Doorways(snapshot, search, trail)
    frontiers = list(_frontiers(snapshot, search, snapshot.looked))
    # Small things and things that have moved are missed from afar, so then go round again.
    frontiers = frontiers or list(_frontiers(snapshot, search, snapshot.looked_closely_at >= since))
    frontiers.sort(key=lambda frontier: search.totals[tuple(frontier[0])] - worth(frontier[1]))

    chosen: list[Candidate] = []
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
            chosen.append(Candidate(search.path_to(cell), unseen, stop is not None))
    return sorted(chosen, key=lambda candidate: -pose.bearing_to(candidate.point))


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
    for _ in range(MOST_FRONTIERS):
        if not len(cells):
            return
        point = grid.centres(*cells[0])
        part = parts[grid.span(point, grid.resolution)].max()
        beyond = parts[grid.span(point, UNSEEN_WINDOW / 2)] == part
        yield cells[0], float(beyond.sum() * grid.resolution**2)
        cells = cells[norm(cells - cells[0]) * grid.resolution > FRONTIER_SPACING]


def _strolls(snapshot: Snapshot, search: Search) -> Iterator[tuple[Array, float]]:
    """Cells a short drive away down every branch of the floor, for moves that do not explore."""
    for distance in STROLLS:
        ring = np.abs(search.totals - distance) < snapshot.grid.resolution
        cells = np.argwhere(ring)[np.argsort(-snapshot.clearance[ring], kind="stable")]
        while len(cells):
            yield cells[0], 0.0
            cells = cells[norm(cells - cells[0]) * snapshot.grid.resolution > 1.5 * SPACING]


def _unseen_around(snapshot: Snapshot, point: Array) -> float:
    span = snapshot.grid.span(point, UNSEEN_WINDOW / 2)
    parts = regions(~snapshot.looked[span] & (snapshot.costmap.cost[span] < LAST_RESORT))
    own = (parts == parts[snapshot.grid.part(span).index(point)]) & (parts > 0)
    area = float(own.sum() * snapshot.grid.resolution**2)
    return area if area >= SMALLEST_UNSEEN else 0.0


def _new_direction(point: Array, chosen: list[Candidate], pose: Pose) -> bool:
    """Whether the others' routes, when they are as far out, lie well to one side of `point`."""
    others = [along(candidate.route, pose.distance_to(point)) for candidate in chosen]
    bearing = pose.bearing_to(point)
    return all(abs(wrap(pose.bearing_to(other) - bearing)) >= LEAST_ANGLE for other in others)
