"""A ROS map as a world: its walls, with rooms and furniture placed by seed."""

import random
from pathlib import Path

import cv2
import numpy as np
import shapely
from skimage.segmentation import watershed

from evolife.bench.suites.furniture import furnish
from evolife.errors import InputError
from evolife.geometry import Array
from evolife.mapping.grid import FREE, RESOLUTION, Grid, dilate, distance_from, regions
from evolife.mapping.ros_map import read_map
from evolife.sim.world import LARGEST_FLOOR, World
from evolife.validation import validate

NARROWEST = 0.65  # anything narrower is closed: mostly stray beams through windows and gaps
SPECK = 0.02  # square metres; a smaller obstacle is noise
WALL_TOLERANCE = 0.06
ROOM_CORE = 0.9  # clearance that a doorway lacks


def world_from_map(path: Path, seed: str) -> World:
    source, rng = read_map(path).trimmed(), random.Random(seed)
    if max(source.cells.shape) * source.resolution > LARGEST_FLOOR:
        raise InputError(f"{path} is over the limit of {LARGEST_FLOOR:g} m a side.")
    grid = Grid.around(source.corners, 0.5)
    free = source.onto(grid) == FREE
    obstacles = regions(~free)
    free |= (np.bincount(obstacles.ravel()) * RESOLUTION**2 < SPECK)[obstacles]
    clearance = distance_from(~free)
    wide = regions(clearance > NARROWEST / 2)
    if not wide.any():
        raise InputError(f"{path} has no free floor that a robot fits on.")
    middle = wide == 1 + np.bincount(wide.ravel())[1:].argmax()
    # Corners come back, and slivers do not.
    floor = free & (distance_from(middle) <= NARROWEST / 2 * 1.45)
    floor = (parts := regions(floor)) == parts[middle][0]

    # The outlines run through the cells just outside the floor, as the walls' centre lines do.
    rings = _outlines(dilate(floor), grid, cv2.RETR_LIST)
    walls = [pair for ring in rings for pair in zip(ring, np.roll(ring, -1, axis=0), strict=True)]
    rooms = [{"name": "Hall", "box": [*grid.corners[0], *grid.corners[2]], "walls": "none"}]
    spaces = watershed(-clearance, regions(floor & (clearance > ROOM_CORE)), mask=floor)
    numbers = rng.sample(range(100, 1000 + spaces.max()), spaces.max())
    for space, number in enumerate(numbers, 1):
        ring = max(
            [np.zeros(0), *_outlines(spaces == space, grid, cv2.RETR_EXTERNAL, 0.3)], key=len
        )
        if 3 <= len(ring) <= 60 and shapely.Polygon(ring).is_valid:  # else it is part of the hall
            rooms.append({"name": f"Room {number}", "corners": ring.tolist(), "walls": "none"})
    start = grid.centres(*np.unravel_index((clearance * floor).argmax(), floor.shape))
    data = {"start": {"at": start.tolist()}, "rooms": rooms, "walls": np.array(walls).tolist()}
    return furnish(validate(World, data, path), rng)


def _outlines(
    mask: Array, grid: Grid, which: int, tolerance: float = WALL_TOLERANCE
) -> list[Array]:
    contours, _ = cv2.findContours(mask.view(np.uint8), which, cv2.CHAIN_APPROX_SIMPLE)
    rings = [cv2.approxPolyDP(one, tolerance / RESOLUTION, True)[:, 0] for one in contours]
    return [grid.centres(ring[:, 1], ring[:, 0]).round(3) for ring in rings if len(ring) > 1]
