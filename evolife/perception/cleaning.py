"""Mending a frame before anything is measured in it."""

import math
from dataclasses import replace

import cv2
import numpy as np

from evolife.geometry import Pose
from evolife.mapping.scan import Scan
from evolife.perception.frame import MAX_DEPTH, Frame

SAME_SURFACE = 0.02  # of the depth, between neighbouring pixels, besides the camera's noise
COLUMNS = 80
LOWEST_SURFACE, HIGHEST_SURFACE = 0.2, 1.2  # metres, of what a lidar is likely to see too
TURNS = np.radians(np.arange(-14, 14.1, 1.0))  # what a tenth of a second of turning makes
LEAST_POINTS = 15
CLEARLY_BETTER = 0.1  # the share of points


def without_flying_pixels(frame: Frame) -> Frame:
    """At an edge, a depth camera reports points in mid-air. No two neighbours agree with them."""
    depth = frame.depth
    tolerance = depth * (SAME_SURFACE + np.float32(frame.noise) * depth)
    padded = cv2.copyMakeBorder(depth, 1, 1, 1, 1, cv2.BORDER_REFLECT_101)
    neighbours = padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]
    agreeing = sum((cv2.absdiff(depth, other) < tolerance).view(np.uint8) for other in neighbours)
    return replace(frame, depth=depth * (agreeing >= 2))


def aligned_with(scan: Scan, frame: Frame) -> Frame:
    """Turned until its walls lie on the scan's. A stamp that is a little off costs degrees."""
    small = frame.thinned(COLUMNS)
    solid = (small.heights > LOWEST_SURFACE) & (small.heights < HIGHEST_SURFACE) & (small.depth > 0)
    depths = np.where(solid, small.depth, np.inf)
    columns = np.flatnonzero(depths.min(axis=0) < MAX_DEPTH)
    if len(columns) < LEAST_POINTS or len(scan.points) < LEAST_POINTS:
        return frame
    rows = depths.argmin(axis=0)[columns]
    depth = depths[rows, columns]
    arms = (small.unproject(columns, rows, depth)[:, :2] - frame.pose.xy) @ [1, 1j]
    sights = arms * np.exp(1j * TURNS)[:, None] + (frame.pose.xy - scan.origin) @ [1, 1j]
    beams = (scan.points - scan.origin) @ [1, 1j]
    ranges = np.interp(np.angle(sights), np.angle(beams), abs(beams), period=math.tau)
    misfit = (abs(sights) - ranges) / (0.06 + 3 * frame.noise * depth**2)
    agreement = np.exp(-(misfit**2)).mean(axis=1)
    best = agreement.argmax()
    if agreement[best] < agreement[len(TURNS) // 2] + CLEARLY_BETTER:
        return frame
    turn = Pose.at(frame.pose.xy, TURNS[best]) @ Pose.at(-frame.pose.xy)
    return replace(frame, camera=turn.matrix @ frame.camera)
