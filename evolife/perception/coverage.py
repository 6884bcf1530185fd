"""What one levelled depth frame says of the floor, of drops and of obstacles."""

from dataclasses import dataclass

import cv2
import numpy as np

from evolife.config import RobotConfig
from evolife.geometry import Array, norm
from evolife.mapping.floor import BLANK, DROP, FLOOR
from evolife.mapping.grid import FREE, UNKNOWN, Grid, distance_from
from evolife.mapping.legs import BODY
from evolife.mapping.scan import Scan
from evolife.perception.frame import MAX_DEPTH, Frame

TALL = 40  # something as tall as a wall
HEIGHT_STEP = 0.02  # metres, in which a grid of obstacles counts
# Metres.
WALL_HEIGHTS = (1.5, 1.9)  # over most furniture, and under the top of a doorway
SILL = 0.035  # what is no higher, or no deeper, is floor
LOWEST_OBSTACLE, SHALLOWEST_DROP = 0.06, 0.08
ANKLE = 0.15  # a cell has been looked at when the camera sees past this height above it
FLOOR_SLACK = 0.15  # along the ray, since a grazing one falls slowly into a drop
BLANK_REACH = 1.2  # beyond the blind distance. Further off, stairs too may be out of depth's range
LIDAR_SLACK = 0.08  # between what the lidar and the camera make of one surface
MARGIN = 0.12  # of the width, which depth may not cover at all
OVERHANG = BODY + LIDAR_SLACK
LEAST_SUPPORT = 3  # points in and around a cell


@dataclass(frozen=True, eq=False)
class Coverage:
    """Grids of one layout, each UNKNOWN where the frame says nothing."""

    looked: Grid  # FREE, or TALL
    floor: Grid  # FLOOR, DROP or BLANK
    obstacles: Grid  # the mean height of what the lidar misses, in HEIGHT_STEPs
    overhangs: Grid  # the centimetres from a return of the lidar, as from a leg to the body on it


def coverage(frame: Frame, tilt: float, scan: Scan, robot: RobotConfig) -> Coverage:
    """`tilt` is the radians by which the frame may be out of level."""
    width = frame.depth.shape[1]
    depth, z, eye = frame.depth, frame.heights, float(frame.camera[2, 3])
    valid = (depth > 0) & (depth <= MAX_DEPTH)
    # Noise moves a point along its ray, so it changes its height by the ray's slope.
    doubt = SILL + depth * (np.float32(3 * frame.noise) * abs(eye - z) + np.float32(tilt))
    raised = valid & (z > np.maximum(doubt, LOWEST_OBSTACLE))
    sunken = valid & (z < -np.maximum(doubt, SHALLOWEST_DROP))

    # Where a ray ended nowhere, nothing but an obstacle in its column says that it was stopped.
    stopped_at = np.where(raised & (z < robot.height), depth, np.inf).min(axis=0)
    to_floor = -eye / np.minimum(frame.ray_component(frame.camera[2, :3]), -1e-3)
    blank = (depth == 0) & (to_floor < cv2.erode(stopped_at[None], np.ones((1, 5))))
    margins = abs(np.arange(width) / width - 0.5) > 0.5 - MARGIN
    blank &= ~margins | valid.any(axis=0)
    slack = FLOOR_SLACK + np.float32(3 * frame.noise) * depth**2
    on_floor = abs(depth - to_floor) < slack
    kinds = np.full(depth.shape, UNKNOWN, np.float32)
    kinds[blank & (to_floor < frame.blind + BLANK_REACH)] = BLANK
    kinds[valid & on_floor & ~raised & ~sunken] = FLOOR
    kinds[sunken | _far_side(depth, to_floor, sunken, slack)] = DROP
    reached = np.where(blank, to_floor, depth)
    layout = _layout(frame, np.minimum(reached.max(axis=0), MAX_DEPTH))
    floor, _ = _on_plane(kinds, frame, layout, 0.0)

    measured, ahead = _on_plane(reached, frame, layout, ANKLE)
    looked = layout.cells.copy()
    looked[(measured > ahead + layout.resolution) & (ahead > 0)] = FREE
    returns = np.zeros(looked.shape, bool)
    returns[layout.index(scan.points[layout.contains(scan.points)])] = True
    from_returns = distance_from(returns)
    obstacles = _mark_solids(frame, raised, from_returns, robot, layout.holding(looked))
    overhangs = np.where(from_returns < OVERHANG, 100 * from_returns, UNKNOWN).astype(np.int8)
    return Coverage(*map(layout.holding, (looked, floor.astype(np.int8), obstacles, overhangs)))


def _layout(frame: Frame, reach: Array) -> Grid:
    """Around all that the frame's columns show, each to its own depth."""
    height, width = frame.depth.shape
    ends = [frame.unproject(np.arange(width), np.full(width, row), reach) for row in (0, height)]
    return Grid.around(np.vstack([*(end[:, :2] for end in ends), frame.pose.xy]), OVERHANG)


def _far_side(depth: Array, to_floor: Array, sunken: Array, slack: Array) -> Array:
    """The top of a drop's far side. A low camera's rays meet it too high to count as sunken."""
    if not sunken.any():
        return sunken
    above = np.roll(sunken, -1, axis=0)
    top = (sunken & above).argmax(axis=0)  # of two in a row, so that no stray pixel counts
    rows, side = np.arange(len(depth))[:, None], depth[top, np.arange(depth.shape[1])]
    return (rows < top) & (to_floor < side) & (abs(depth - side) < slack)


def _on_plane(image: Array, frame: Frame, grid: Grid, z: float) -> tuple[Array, Array]:
    """The pixel that shows each cell at that height, or else UNKNOWN, and the cell's depth.

    A level plane maps to the image by a homography, so one warp looks them all up."""
    step, (x, y) = grid.resolution, grid.centres(np.array(0), np.array(0))
    to_map = np.array([[step, 0, x], [0, step, y], [0, 0, z], [0, 0, 1]])
    to_camera = (np.linalg.inv(frame.camera) @ to_map)[:3]
    lens, (height, width) = frame.lens, grid.cells.shape
    to_image = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]) @ to_camera
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    values = cv2.warpPerspective(image, to_image, (width, height), flags=flags, borderValue=UNKNOWN)
    rows, columns = np.arange(height, dtype=np.float32)[:, None], np.arange(width, dtype=np.float32)
    right, down, ahead = (a * columns + b * rows + c for a, b, c in to_camera.tolist())
    values[(ahead <= 0) | (right**2 + down**2 + ahead**2 > MAX_DEPTH**2)] = UNKNOWN
    return values, ahead


def _mark_solids(
    frame: Frame, raised: Array, from_returns: Array, robot: RobotConfig, looked: Grid
) -> Array:
    """Adds what stands on the floor to `looked`, and returns what the lidar misses of it."""
    # What is tall fills many rows, so a third of them will do.
    sampled = (frame.heights < 2 * ANKLE) | (np.arange(len(raised)) % 3 == 0)[:, None]
    points = frame.points(raised & sampled & (frame.heights < WALL_HEIGHTS[1]))
    points = points[norm(points[:, :2] - frame.pose.xy) > robot.radius]  # the rest is the robot
    cells, z = np.ravel_multi_index(looked.index(points[:, :2]), looked.cells.shape), points[:, 2]

    def count(chosen: Array, weights: Array | None = None) -> Array:
        totals = np.bincount(cells[chosen], weights, minlength=looked.cells.size)
        return totals.reshape(looked.cells.shape).astype(np.float32)

    def supported(counts: Array) -> Array:
        around = cv2.boxFilter(counts, -1, (3, 3), normalize=False)
        return (counts > 0) & (around >= LEAST_SUPPORT)

    low = z < robot.height
    counts = count(low)
    looked.cells[counts > 0] = FREE
    looked.cells[supported(count(z > WALL_HEIGHTS[0]))] = TALL

    slack = LIDAR_SLACK + 2.5 * frame.noise * looked.ranges_from(frame.pose.xy) ** 2
    missed = supported(counts) & (from_returns > slack)
    obstacles = np.full_like(looked.cells, UNKNOWN)
    weights = np.where(z[low] < 2 * ANKLE, 1, 3)
    heights = count(low, weights * z[low])[missed] / count(low, weights)[missed]
    obstacles[missed] = np.rint(heights / HEIGHT_STEP)
    return obstacles
