"""What each cell costs a round robot to cross, and the cheapest paths."""

import math
from functools import cached_property, lru_cache

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from evolife.geometry import Array, along, mileage, norm
from evolife.mapping.grid import OCCUPIED, Grid, averaged, distance_from, regions

TIGHT = 0.04  # a narrower gap than this, about half a cell's diagonal, may be none at all
COMFORT = 0.16  # a narrower gap than this costs extra
SQUEEZE_COST = 3.0
LAST_RESORT = 12.0
BEND_SPACING = 0.5


class Costmap:
    """Open floor costs 1 a metre, and what cannot be crossed costs infinity."""

    def __init__(self, grid: Grid, cost: Array) -> None:
        self.grid = grid
        self.cost = cost

    @classmethod
    def inflate(cls, grid: Grid, radius: float, robot: Array) -> tuple["Costmap", Array]:
        """The costs that keep a robot clear of obstacles, and each cell's distance from them."""
        clearance = distance_from(grid.cells == OCCUPIED, grid.resolution)
        squeeze = np.maximum(radius + COMFORT - clearance, 0) / np.float32(COMFORT - TIGHT)
        cost = 1 + SQUEEZE_COST * squeeze**2
        cost[clearance < radius + TIGHT] = LAST_RESORT
        cost[clearance < radius] = np.inf
        # A robot that is already too near to something may still move away from it.
        nearby, here = grid.span(robot, radius + TIGHT), grid.index(robot)
        escape = np.isinf(cost[nearby]) & (clearance[nearby] >= clearance[here])
        cost[nearby][escape] = LAST_RESORT
        return cls(grid, cost), clearance

    def at(self, points: Array) -> Array:
        return self.cost[self.grid.index(points)]

    def coarser(self, side: int) -> "Costmap":
        """A block is open if any of its cells is, so no way is lost, and a few too narrow open."""
        closed = np.isinf(self.cost)
        capped = self.cost.astype(np.float32)
        capped[closed] = LAST_RESORT
        cost = averaged(capped, side)
        cost[averaged(closed.view(np.uint8) * np.uint8(255), side) == 255] = np.inf
        return Costmap(self.grid.coarser(side), cost)

    @cached_property
    def _regions(self) -> Array:
        return regions(np.isfinite(self.cost), connectivity=8)  # as the search moves

    def reachable(self, start: Array) -> Array:
        region = self._regions[self.grid.index(start)]
        return (self._regions == region) & (region > 0)

    def cheapest(self, start: Array, targets: Array) -> Array | None:
        """The smoothed path to the cheapest of the cells in the mask `targets`."""
        ends = np.argwhere(targets & self.reachable(start))
        if not len(ends):
            return None
        search = Search(self, start, ends)
        return self.smooth(search.path_to(ends[search.totals[tuple(ends.T)].argmin()]))

    def line_cost(self, line: Array) -> float:
        """Of the straight line between two points."""
        return self._line_cost(*self._held(line).tolist())

    def _held(self, points: Array) -> Array:
        """Columns and rows within the grid, which truncate to those of the points' cells."""
        return np.clip(self.grid.pixels(points) + 0.5, 0, np.array(self.cost.shape[::-1]) - 1e-6)

    def _line_cost(self, first: list[float], last: list[float]) -> float:
        across, up = last[0] - first[0], last[1] - first[1]
        cells = math.hypot(across, up)
        shares = _shares(count := 2 + int(2 * cells))
        rows, columns = (shares * up + first[1]), (shares * across + first[0])
        total = self.cost[rows.astype(int), columns.astype(int)].sum()
        return float(total) / count * cells * self.grid.resolution

    def smooth(self, path: Array) -> Array:
        """Replaces runs of a path with straight lines wherever that costs no more."""
        for _ in range(2):  # once from each end, which draws bends onto the corners that cause them
            path = self.straighten(path)[::-1]
        return path

    def straighten(self, path: Array) -> Array:
        """Half of `smooth`, for a path that is not driven as it is."""
        if len(path) < 3:
            return path
        ways, marks = path[1:] - path[:-1], mileage(path)
        bends = marks[1:-1][norm(ways[1:] - ways[:-1]) > 1e-6]
        even = np.arange(0, marks[-1], BEND_SPACING)
        points = along(path, np.unique(np.concatenate([bends, even, marks[-1:]])))
        costs, pixels = self.at(points), self._held(points).tolist()
        steps = (norm(points[1:] - points[:-1]) * (costs[1:] + costs[:-1]) / 2).tolist()
        kept = [0]
        while (first := kept[-1]) < len(points) - 1:
            low, high = first + 1, len(points) - 1
            while low < high:  # bisect for the furthest point that a straight line may reach
                last = (low + high + 1) // 2
                straight = self._line_cost(pixels[first], pixels[last])
                if math.isfinite(straight) and straight <= sum(steps[first:last]) * 1.002:
                    low = last
                else:
                    high = last - 1
            kept.append(low)
        return points[kept]


@lru_cache(maxsize=1024)
def _shares(count: int) -> Array:
    return np.linspace(0, 1, count)


class Search:
    """Dijkstra's search from one point: everywhere, or until one of `ends` is met."""

    def __init__(self, costmap: Costmap, start: Array, ends: Array | None = None) -> None:
        self.costmap, self._start = costmap, start
        first = np.array(costmap.grid.index(start))
        # Setting a search up costs time for every cell, so leave out a border that is all closed.
        passable = np.isfinite(costmap.cost)
        passable[tuple(first)] = True
        left, top, width, height = cv2.boundingRect(passable.view(np.uint8))
        span = slice(top, top + height), slice(left, left + width)
        self._corner = np.array([top, left])
        self._search = MCP_Geometric(costmap.cost[span])
        ends = None if ends is None else ends - self._corner
        totals, _ = self._search.find_costs([first - self._corner], ends, find_all_ends=False)
        self.totals: Array = np.full(costmap.cost.shape, np.inf, np.float32)
        self.totals[span] = totals * costmap.grid.resolution

    def cells(self, last: Array) -> Array:
        """The rows and columns on the way to a cell."""
        return np.array(self._search.traceback(tuple(last - self._corner))) + self._corner

    def path_to(self, cell: Array) -> Array:
        """One point a cell."""
        points = self.costmap.grid.centres(*self.cells(cell).T)
        return np.vstack([self._start, points[1:] if len(points) > 1 else points])
