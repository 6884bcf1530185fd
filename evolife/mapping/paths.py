"""Long paths, found in a coarse copy of the costs and then searched for only along that."""

import math

import cv2
import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from evolife.geometry import Array
from evolife.mapping.costmap import Costmap, Search

COARSER = 4  # cells a side, which is less than a wall and the clearance on both its sides
BAND = 3  # coarse cells to each side of the coarse path
SMALL = 40_000  # cells, in which the plain search is as quick
# A path that costs much more than the coarse one promised went through a gap that is none.
TOLERANCE, TOLERANCE_METRES = 1.1, 1.5
STEPS = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])


def quickly(costmap: Costmap, start: Array, targets: Array) -> Array | None:
    """As `Costmap.cheapest`, but the path may cost a little more than the least."""
    if costmap.cost.size > SMALL and (path := _coarse_to_fine(costmap, start, targets)) is not None:
        return costmap.smooth(path)
    return costmap.cheapest(start, targets)


def _coarse_to_fine(costmap: Costmap, start: Array, targets: Array) -> Array | None:
    grid, coarse = costmap.grid, costmap.coarser(COARSER)
    first = np.array(grid.index(start))
    ends = np.column_stack(np.divmod(np.flatnonzero(targets), targets.shape[1]))
    if not len(ends) or np.isinf(costmap.cost[tuple(first)]):
        return None
    search = Search(coarse, start, blocks := np.unique(ends // COARSER, axis=0))
    promised = search.totals[tuple(blocks.T)]
    if np.isinf(promised.min()):
        return None
    band = np.zeros(coarse.cost.shape, np.uint8)
    band[tuple(search.cells(blocks[promised.argmin()]).T)] = 1
    band = cv2.dilate(band, None, iterations=BAND)
    inner = np.indices((COARSER, COARSER)).reshape(2, -1).T
    cells = (COARSER * np.argwhere(band)[:, None] + inner).reshape(-1, 2)
    cells = cells[(cells < costmap.cost.shape).all(axis=1)]
    path, total = _cheapest_among(cells, costmap.cost, first, targets)
    if len(path) < 3 or total * grid.resolution > TOLERANCE * promised.min() + TOLERANCE_METRES:
        return None
    return np.vstack([start, grid.centres(*path[1:].T)])


def _cheapest_among(cells: Array, cost: Array, first: Array, targets: Array) -> tuple[Array, float]:
    """Unlike scikit-image's search, a sparse graph spends no time on the cells that it lacks."""
    cells = cells[np.isfinite(cost[tuple(cells.T)])]
    count, width = len(cells), cost.shape[1] + 2
    spots = (cells + 1) @ [width, 1]
    numbers = np.zeros((len(cost) + 2) * width, np.int32)  # 0 is a node that stands for all others
    numbers[spots] = np.arange(1, count + 1)
    own = np.append(np.inf, cost[tuple(cells.T)])
    neighbours = numbers[spots[:, None] + STEPS @ [width, 1]]
    weights = (own[1:, None] + own[neighbours]) * np.hypot(*STEPS.T) / 2
    rows = np.append(0, np.arange(count + 1)) * len(STEPS)
    graph = csr_matrix((weights.ravel(), neighbours.ravel(), rows), (count + 1, count + 1))
    source = numbers[(first + 1) @ [width, 1]]
    totals, before = dijkstra(graph, indices=source, return_predecessors=True)
    totals[1:][~targets[tuple(cells.T)]] = np.inf
    nodes = [int(totals.argmin())]
    if math.isinf(total := totals[nodes[0]]):
        return cells[:0], total
    while nodes[-1] != source:
        nodes.append(before.item(nodes[-1]))
    return cells[np.array(nodes[::-1]) - 1], total
