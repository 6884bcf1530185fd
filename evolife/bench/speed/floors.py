"""The map that a faultless SLAM would make of a whole floor."""

import numpy as np
import shapely

from evolife.mapping.grid import FREE, OCCUPIED, Grid, dilate
from evolife.sim.floorplan import FloorPlan


def surveyed(plan: FloorPlan) -> Grid:
    grid = Grid.around(np.reshape(plan.floor.bounds, (2, 2)), 0.5)
    centres = grid.centres(*np.indices(grid.cells.shape))
    shapely.prepare(plan.open_floor)
    free = shapely.contains_xy(plan.open_floor, centres[..., 0], centres[..., 1])
    grid.cells[dilate(free)] = OCCUPIED
    grid.cells[free] = FREE
    return grid
