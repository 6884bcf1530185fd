"""The floor and the obstacles that one depth frame saw."""

import cv2
import numpy as np

from evolife.geometry import Array
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.perception.frame import MAX_DEPTH, Frame

# Something in the robot's way, and something as tall as a wall. With both a cell is OCCUPIED.
LOW, TALL = 80, 40
WALL_HEIGHTS = (1.5, 1.9)  # over most furniture, and under the top of a doorway
LOWEST_OBSTACLE = 0.08  # anything lower is taken for the floor and its noise
ANKLE = 0.15  # a cell is free when the camera sees past this height above it


def coverage(frame: Frame, thinned: Frame, robot_height: float) -> Grid:
    height, width = frame.depth.shape
    corners = frame.unproject(
        np.array([0, width, 0, width]), np.array([0, 0, height, height]), np.full(4, MAX_DEPTH)
    )
    grid = Grid.around(np.vstack([corners[:, :2], frame.pose.xy]))
    grid.cells[_seen_past(frame, grid)] = FREE

    x, y, z = thinned.cloud
    rows, columns = grid.index(np.column_stack([x, y]))
    solid = (z > LOWEST_OBSTACLE) & (z < robot_height)
    grid.cells[rows[solid], columns[solid]] = LOW
    tall, walls = (z > WALL_HEIGHTS[0]) & (z < WALL_HEIGHTS[1]), np.zeros(grid.cells.shape, bool)
    walls[rows[tall], columns[tall]] = True
    grid.cells[walls & (grid.cells == LOW)] = OCCUPIED
    grid.cells[walls & (grid.cells == UNKNOWN)] = TALL
    return grid


def _seen_past(frame: Frame, grid: Grid) -> Array:
    """A level plane maps to the image by a homography, so one warp looks up every cell's depth."""
    step, (x, y) = grid.resolution, grid.centres(np.array(0), np.array(0))
    to_map = np.array([[step, 0, x], [0, step, y], [0, 0, ANKLE], [0, 0, 1]])
    to_camera = (np.linalg.inv(frame.camera) @ to_map)[:3]
    lens = frame.lens
    to_image = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]) @ to_camera
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    measured = cv2.warpPerspective(frame.depth, to_image, grid.cells.shape[::-1], flags=flags)
    height, width = grid.cells.shape
    rows, columns = np.arange(height, dtype=np.float32)[:, None], np.arange(width, dtype=np.float32)
    right, down, ahead = (a * columns + b * rows + c for a, b, c in to_camera.tolist())
    return (ahead > 0) & (measured > ahead + step) & (right**2 + down**2 + ahead**2 < MAX_DEPTH**2)
