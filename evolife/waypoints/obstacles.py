"""Weighing the obstacles that only depth sees. Each goes when the camera sees through it."""

import cv2
import numpy as np

from evolife.geometry import Array
from evolife.mapping.floor import FLOOR, NEAR
from evolife.mapping.grid import UNKNOWN, Grid, dilate
from evolife.perception.coverage import ANKLE, HEIGHT_STEP, TALL, WALL_HEIGHTS
from evolife.perception.frame import Frame
from evolife.perception.service import Keyframe

SOLID, MOST_VOTES = 3, 6  # one sharp view makes an obstacle, and so do three blurred ones
SHARP = 0.035  # metres of noise
WELL_PAST = 0.15  # metres
OVER_GLOSS = 0.3  # metres. Above this, no depth at all means that nothing is within range
BORDER = 0.05  # of the picture, where what has just left the view would seem to have gone


def update(
    votes: Array, heights: Array, overhangs: Array, window: Grid, keyframe: Keyframe
) -> None:
    """Changes the three arrays, which have the layout of `window`."""
    frame, seen = keyframe.frame, keyframe.coverage.obstacles.onto(window)
    ranges = window.ranges_from(frame.pose.xy)
    weights = np.where((ranges < NEAR) & (frame.noise * ranges**2 < SHARP), SOLID, 1)
    hit = seen != UNKNOWN
    votes[hit] = np.minimum(votes[hit] + weights[hit], MOST_VOTES)
    heights[hit] = seen[hit]
    overhangs[hit] = keyframe.coverage.overhangs.onto(window)[hit]
    cells = np.nonzero((votes > 0) & ~hit)
    points = np.column_stack([window.centres(*cells), heights[cells] * HEIGHT_STEP])
    # A ray over something low ends just behind it, so there it is the bare floor that tells.
    bare = ~dilate(keyframe.coverage.floor.onto(window) != FLOOR)[cells] & (points[:, 2] < ANKLE)
    lost = weights[cells] * (bare | _seen_through(frame, points))
    votes[cells] = np.maximum(votes[cells] - lost, 0)


def update_walls(walls: Array, window: Grid, keyframe: Keyframe) -> None:
    """Changes `walls`, a mask in the layout of `window` of what is as tall as a wall."""
    cells = np.nonzero(walls)
    points = np.column_stack([window.centres(*cells), np.full(len(cells[0]), WALL_HEIGHTS[0])])
    walls[cells] = ~_seen_through(keyframe.frame, points)
    walls[~dilate(keyframe.coverage.floor.onto(window) != FLOOR)] = 0
    walls[keyframe.coverage.looked.onto(window) == TALL] = 1


def _seen_through(frame: Frame, points: Array) -> Array:
    pixels, depth = frame.project(points)
    size = np.array(frame.depth.shape[::-1])
    inside = (depth > 0) & (abs(pixels / size - 0.5) < 0.5 - BORDER).all(axis=1)
    columns, rows = np.rint(pixels[inside]).astype(int).T
    # The nearest of a few pixels, since a ray that skims a table says nothing of the table.
    nearest = cv2.erode(np.where(frame.depth > 0, frame.depth, np.inf), np.ones((3, 3)))
    measured, depth = nearest[rows, columns], depth[inside]
    clear = measured > depth + WELL_PAST + 3 * frame.noise * depth**2
    inside[inside] = clear & (np.isfinite(measured) | (points[inside, 2] > OVER_GLOSS))
    return inside
