"""The floor and the obstacles that one depth frame saw."""

import numpy as np

from evolife.mapping.grid import FREE, OCCUPIED, Grid
from evolife.perception.frame import MAX_DEPTH, Frame

LOWEST_OBSTACLE = 0.08  # anything lower is taken for the floor and its noise
ANKLE = 0.15  # a cell is free when the camera sees past this height above it
SAMPLED_COLUMNS = 160


def coverage(frame: Frame, robot_height: float) -> Grid:
    height, width = frame.depth.shape
    corners = frame.unproject(
        np.array([0, width, 0, width]), np.array([0, 0, height, height]), np.full(4, MAX_DEPTH)
    )
    grid = Grid.around(np.vstack([corners[:, :2], frame.pose.xy]))
    rows, columns = np.indices(grid.cells.shape).reshape(2, -1)
    ankles = np.column_stack([grid.centres(rows, columns), np.full(len(rows), ANKLE)])
    near = np.linalg.norm(ankles - frame.camera[:3, 3], axis=1) < MAX_DEPTH
    free = frame.gap_behind(ankles[near]) > grid.resolution
    grid.cells[rows[near][free], columns[near][free]] = FREE

    sampled = np.zeros(frame.depth.shape, bool)
    stride = max(1, width // SAMPLED_COLUMNS)
    sampled[::stride, ::stride] = True
    points = frame.points(sampled)
    solid = points[(points[:, 2] > LOWEST_OBSTACLE) & (points[:, 2] < robot_height)]
    grid.cells[grid.index(solid[:, :2])] = OCCUPIED
    return grid
