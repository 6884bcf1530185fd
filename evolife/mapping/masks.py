"""Keep-out masks: grids that are OCCUPIED where the robot must not be."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED, RESOLUTION, UNKNOWN, Grid, dilate, distance_from


def union(masks: Sequence[Grid]) -> Grid | None:
    """One mask for several of any origin and resolution, or None if they forbid nothing."""
    parts = [part for mask in masks if (part := _forbidden(mask))]
    if not parts:
        return None
    whole = Grid.around(np.vstack([part.corners for part in parts]))
    whole.cells[:] = FREE
    for part in parts:
        whole.cells[part.onto(whole, 0) > 0] = OCCUPIED
    return whole


def inflated(mask: Grid, radius: float) -> Grid:
    """OCCUPIED within `radius` of what the mask forbids, and UNKNOWN elsewhere."""
    pad = math.ceil(radius / mask.resolution) + 1
    cells = np.pad(mask.cells == OCCUPIED, pad)
    near = distance_from(cells, mask.resolution) <= radius
    corner = mask.origin @ Pose(-pad * mask.resolution, -pad * mask.resolution)
    return Grid(np.where(near, OCCUPIED, UNKNOWN).astype(np.int8), mask.resolution, corner)


def _forbidden(mask: Grid) -> Grid | None:
    """The window that holds the OCCUPIED cells, as ones. A lower value is only a cost to Nav2."""
    cells = mask.cells >= OCCUPIED
    if not cells.any():
        return None
    if mask.resolution < RESOLUTION:  # or a thin line could fall between our cells' centres
        cells = dilate(cells, math.ceil(RESOLUTION / mask.resolution / 2))
    left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
    return mask.holding(cells.view(np.uint8)).part(np.s_[top : top + height, left : left + width])
