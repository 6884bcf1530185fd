"""A grid as a picture that a page can lay under its own drawing."""

from dataclasses import astuple

import cv2
import numpy as np

from evolife.mapping.grid import FREE, OCCUPIED, Grid


def png_of(grid: Grid) -> bytes:
    """Its first row is the grid's first, and what is unknown is clear."""
    image = np.zeros((*grid.cells.shape, 4), np.uint8)
    image[grid.cells == FREE] = 255
    image[grid.cells == OCCUPIED] = (72, 58, 48, 255)
    return cv2.imencode(".png", image)[1].tobytes()


def placement(grid: Grid) -> dict:
    rows, columns = grid.cells.shape
    size = [columns * grid.resolution, rows * grid.resolution]
    return {"origin": astuple(grid.origin), "size": size}
