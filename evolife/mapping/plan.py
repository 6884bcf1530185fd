"""A grid as a picture that a page can lay under its own drawing."""

from dataclasses import astuple

import cv2
import numpy as np

from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, wall_direction

STEADY = np.radians(2).item()  # so that the page does not wobble as the map grows


def png_of(grid: Grid) -> bytes:
    """Its first row is the grid's first, and what is unknown is clear."""
    image = np.zeros((*grid.cells.shape, 4), np.uint8)
    image[grid.cells == FREE] = 255
    image[grid.cells == OCCUPIED] = (72, 58, 48, 255)
    return cv2.imencode(".png", image)[1].tobytes()


def placement(grid: Grid) -> dict:
    """Where the picture lies, the way that the walls run, and the extent in that frame."""
    rows, columns = grid.cells.shape
    size = [columns * grid.resolution, rows * grid.resolution]
    walls = round(wall_direction(grid) / STEADY) * STEADY
    known = grid.centres(*np.nonzero(grid.cells[::4, ::4] != UNKNOWN) * np.array(4))
    upright = Pose(yaw=-walls).apply(known if len(known) else grid.corners)
    extent = [
        *(upright.min(axis=0) - 0.5).round().tolist(),
        *(upright.max(axis=0) + 0.5).round().tolist(),
    ]
    return {"origin": astuple(grid.origin), "size": size, "walls": walls, "extent": extent}
