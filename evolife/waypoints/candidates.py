"""A few reachable, well-spaced places to drive to next, favouring what the camera has not seen."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from evolife.geometry import Array, Pose, length, norm, wrap
from evolife.mapping.costmap import Costmap, Search
from evolife.mapping.grid import FREE, Grid, dilate, regions
from evolife.waypoints.working_map import Snapshot

MOST_CANDIDATES = 10
MOST_FRONTIERS = 40
SPACING = 1.0
FRONTIER_SPACING = 2.0
LEAST_ANGLE = math.radians(20)
NEAREST = 0.6
SMALLEST_UNSEEN = 0.25  # square metres
UNSEEN_WINDOW = 5.0
ROOMY = 0.6  # with this much clearance a cell is in a room or a corridor, not in a doorway
STROLL = 3.0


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
    costmap = Costmap(snapshot.grid, known)
    search = Search(costmap, pose.xy)
    chosen = _explorations(snapshot, search, trail, snapshot.looked)
    # Small things and things that have moved are missed from afar, so then go round again.
    chosen = chosen or _explorations(snapshot, search, trail, snapshot.looked_closely_at >= since)
    for stroll in _strolls(costmap, pose):
        if len(chosen) < MOST_CANDIDATES and all(_distinct(stroll, c, pose) for c in chosen):
            chosen.append(stroll)
    return sorted(chosen, key=lambda candidate: -pose.bearing_to(candidate.point))


def _explorations(
    snapshot: Snapshot, search: Search, trail: Array, looked: Array
) -> list[Candidate]:
    """One candidate a frontier. Those beyond a new doorway become one, just past it."""
    spaces = regions(snapshot.clearance > ROOMY)
    visited = [0, *np.unique(_widened(spaces)[snapshot.grid.index(trail)])]
    new_spaces = np.where(np.isin(spaces, visited), 0, spaces)
    entered = _widened(new_spaces)
    chosen: list[Candidate] = []
    for cell, unseen in _frontiers(snapshot, search, looked):
        path = search.cells_to(cell)
        inside = np.flatnonzero(entered[snapshot.grid.index(path)])
        stop = _inside(snapshot, search, new_spaces, path[inside[0]]) if len(inside) else None
        cell = cell if stop is None else stop
        point = snapshot.grid.centres(*cell)
        twin = next((n for n, c in enumerate(chosen) if norm(c.point - point) < SPACING), None)
        if twin is not None:
            chosen[twin] = replace(chosen[twin], unseen=max(chosen[twin].unseen, unseen))
        elif len(chosen) < MOST_CANDIDATES:
            chosen.append(Candidate(search.path_to(cell), unseen, stop is not None))
    return chosen


def _frontiers(snapshot: Snapshot, search: Search, looked: Array) -> Iterator[tuple[Array, float]]:
    """Reachable cells on the edge of what was looked at, nearest first, with the area beyond."""
    grid = snapshot.grid
    parts = regions(~looked & np.isfinite(snapshot.costmap.cost))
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


def _widened(spaces: Array) -> Array:
    """Spaces stretched towards their walls, where routes run."""
    return cv2.dilate(spaces.astype(np.uint16), np.ones((11, 11), np.uint8))


def _inside(snapshot: Snapshot, search: Search, spaces: Array, entry: Array) -> Array | None:
    """The cell just past a doorway from which both the space and the door's sign can be seen."""
    span = snapshot.grid.span(entry, 1.0)
    totals = search.totals[span]
    usable = (spaces[span] > 0) & np.isfinite(totals) & (totals > NEAREST)
    if not usable.any():
        return None
    merit = np.where(usable, np.minimum(snapshot.clearance[span], 0.9) - 0.2 * totals, -np.inf)
    row, column = np.unravel_index(merit.argmax(), merit.shape)
    return np.array([span[0].start + row, span[1].start + column])


def _strolls(costmap: Costmap, pose: Pose) -> Iterator[Candidate]:
    """Straight runs over known floor, for moves that are not about exploring."""
    grid: Grid = costmap.grid
    steps = np.arange(0, STROLL + 0.3, grid.resolution)
    for degrees in (0, 90, -90, 180, 35, -35, 135, -135):
        ray = (pose @ Pose(yaw=math.radians(degrees))).apply(np.outer(steps, [1, 0]))
        clear = np.isfinite(costmap.at(ray)).cumprod().sum()
        end = clear - 7
        if end * grid.resolution >= SPACING:
            yield Candidate(ray[[0, end]])


def _distinct(one: Candidate, other: Candidate, pose: Pose) -> bool:
    angle = abs(wrap(pose.bearing_to(one.point) - pose.bearing_to(other.point)))
    return angle >= LEAST_ANGLE and bool(norm(one.point - other.point) >= SPACING)
