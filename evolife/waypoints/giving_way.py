"""Waiting for someone in the way, going round them, or pulling aside to let them out."""

from collections import deque

import numpy as np
from scipy.spatial import KDTree

from evolife.geometry import Array, densify, mileage, norm
from evolife.mapping.costmap import LAST_RESORT, Costmap, Search
from evolife.mapping.grid import FREE
from evolife.mapping.legs import BODY
from evolife.waypoints.footing import Footing
from evolife.waypoints.goals import STOPS_SHORT
from evolife.waypoints.working_map import Snapshot

# Metres.
BERTH = 0.08  # between the robot and a person
GIVES_WAY_WITHIN = 1.0
STEADY, STANCE = 0.12, 0.3  # how far a leg seems to move while its owner stands, and the other lies
ROOM_TO_PASS = 0.35  # beyond the berth, since people keep further from a robot than it does
# Seconds.
PASSES_IN = 1.5  # by when someone who is walking has gone
RECENT = 6.0
PATIENCE = 35.0  # before the robot pulls aside, by when it has asked to pass
PULLS_ASIDE_FOR = 6.0
FADES = 0.3  # of a second of waiting, for each second in which the way is free
PERSON_COST, PERSON_COST_A_SECOND = 2.5, 0.05  # so the longer the wait, the longer the way round


class GivingWay:
    """Counts how long people have held the robot up, and where they were."""

    def __init__(self, radius: float) -> None:
        self._berth = radius + BODY + BERTH
        self.waited = 0.0  # seconds
        self._stamp = 0.0
        self._holders: deque[tuple[float, Array]] = deque()  # their legs, each time with a stamp
        self._lay_by: Array | None = None
        self._aside_for = 0.0  # seconds at the lay-by
        self._pulled_aside_at = 0.0  # what had been waited by then

    def in_the_way(self, legs: list[Array], path: Array) -> list[Array]:
        """Those of the `legs` that a path leads too near to. It may always lead away."""
        gaps = ((leg, norm(path - leg)) for leg in legs)
        return [leg for leg, gap in gaps if gap.min() < min(self._berth, gap[0] - 0.02)]

    def must_wait(self, snapshot: Snapshot, path: Array, straight: Array) -> bool:
        """Call it for each route, with the `straight` line that Nav2 will take in its place."""
        passed = min(abs(snapshot.stamp - self._stamp), PASSES_IN)
        self._stamp = snapshot.stamp
        ahead = (line[mileage(line) < GIVES_WAY_WITHIN] for line in (path, straight))
        legs = [leg for line in ahead for leg in self.in_the_way(snapshot.legs, line)]
        if legs:
            self._holders.append((snapshot.stamp, np.array(legs)))
        while self._holders and abs(snapshot.stamp - self._holders[0][0]) > RECENT:
            self._holders.popleft()
        self._aside_for += passed * (len(path) == 1 or bool(legs))
        self.waited = max(self.waited + (passed if legs else -FADES * passed), 0.0)
        if not self._holders and self._lay_by is None:
            self.waited = self._pulled_aside_at = 0.0
        return bool(legs)

    def costs(self, snapshot: Snapshot, footing: Footing) -> Array | float:
        """Factors for `footing`'s cells, around whoever has stood in the way and still does."""
        earlier = [legs for at, legs in self._holders if snapshot.stamp - at > PASSES_IN]
        standing = [leg for leg in snapshot.legs if _mostly_among(leg, earlier)]
        if not standing:
            return 1.0
        gaps = np.min([footing.grid.ranges_from(leg) for leg in standing], axis=0)
        dear = PERSON_COST + PERSON_COST_A_SECOND * self.waited
        return np.where(gaps < self._berth + STEADY, dear, 1.0)

    def way_aside(
        self, costmap: Costmap, footing: Footing, robot: Array, lane: Array
    ) -> Array | None:
        """Someone in a dead end cannot leave until the robot gets off the `lane` that it came by.

        Returns the path to a lay-by, or None if the robot is to go on."""
        if self._aside_for > PULLS_ASIDE_FOR:
            self._lay_by, self._aside_for = None, 0.0
        due = self._holders and self.waited > self._pulled_aside_at + PATIENCE
        if self._lay_by is None and not due:
            self._aside_for = 0.0
            return None
        if self._lay_by is not None and norm(self._lay_by - robot) < STOPS_SHORT + BERTH:
            return robot[None]
        cost = costmap.cost[footing.span].copy()
        cost[footing.doubtful | (footing.grid.cells != FREE)] = np.inf
        search = Search(Costmap(footing.grid, cost), robot)
        if self._lay_by is None:
            self._pulled_aside_at, self._lay_by = self.waited, self._nearest_lay_by(search, lane)
        cell = None if self._lay_by is None else footing.grid.index(self._lay_by)
        if cell is None or np.isinf(search.totals[cell]):
            self._lay_by = None
            return None
        path = search.path_to(np.array(cell))
        return densify(search.costmap.smooth(path), footing.grid.resolution)

    def _nearest_lay_by(self, search: Search, lane: Array) -> Array | None:
        usable = np.isfinite(search.totals) & (search.costmap.cost < LAST_RESORT)
        spots = search.costmap.grid.centres(*np.nonzero(usable))
        lane = np.vstack([lane, *(legs for _, legs in self._holders)])
        aside = KDTree(lane).query(spots)[0] > self._berth + ROOM_TO_PASS + STOPS_SHORT
        return spots[aside][search.totals[usable][aside].argmin()] if aside.any() else None


def _mostly_among(leg: Array, earlier: list[Array]) -> bool:
    stayed = [norm(legs - leg).min() < STANCE for legs in earlier]
    return len(stayed) > 1 and sum(stayed) > 0.7 * len(stayed)
