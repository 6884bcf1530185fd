"""Aligning a robot's last scans to each other, since wheel odometry drifts."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.spatial import KDTree

from evolife.geometry import Array, Pose, norm
from evolife.mapping.scan import Scan, thinned

KEYFRAME = (0.25, math.radians(15))  # a scan is kept after this much driving or turning
MOST_KEYFRAMES = 40
NEIGHBOURS = 7
TOLERANCES = (0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.05)  # metres, for each step of a fit
REACH = 0.5  # a point says nothing about a wall that is further away
ODOMETRY_WEIGHT = 1.0  # in points: enough to decide along a bare corridor, and nowhere else
ON_WALL = 0.1
GOOD_OVERLAP, LEAST_OVERLAP = 0.7, 0.25
SLIPS = [Pose(yaw=math.radians(degrees)) for degrees in (-8, 8, -16, 16, -28, 28)]


class _Walls:
    """The points of aligned scans, each with the normal of the line through its neighbours."""

    def __init__(self, scans: list[Scan]) -> None:
        points = np.vstack([scan.points for scan in scans])
        self._points = points[thinned(points, ON_WALL / 2)]
        self._tree = KDTree(self._points)
        around = self._points[self._tree.query(self._points, NEIGHBOURS)[1]] @ [1, 1j]
        spread = ((around - around.mean(axis=1, keepdims=True)) ** 2).sum(axis=1)
        across = np.angle(spread) / 2 + math.pi / 2
        self._normals = np.column_stack([np.cos(across), np.sin(across)])

    def track(self, points: Array, guess: Pose) -> tuple[float, Pose]:
        """The share of a scan's points that can be put on a wall, and the pose that does so."""
        fits = [self._fit(points, guess)]
        if fits[0][0] < GOOD_OVERLAP:  # wheels slip most in a turn
            fits += [self._fit(points, guess @ slip) for slip in SLIPS]
        return max(fits, key=lambda fit: fit[0])

    def _fit(self, points: Array, guess: Pose) -> tuple[float, Pose]:
        """Point-to-line ICP."""
        start = np.array([guess.x, guess.y, guess.yaw])
        pose = start.copy()
        for tolerance in TOLERANCES:
            placed = Pose(*pose).apply(points)
            distances, nearest = self._tree.query(placed, distance_upper_bound=REACH)
            near = np.isfinite(distances)
            placed, nearest = placed[near], nearest[near]
            normals, arms = self._normals[nearest], placed - pose[:2]
            gaps = ((placed - self._points[nearest]) * normals).sum(axis=1)
            turning = arms[:, 0] * normals[:, 1] - arms[:, 1] * normals[:, 0]
            slopes = np.column_stack([normals, turning])
            weighted = slopes.T / (1 + (gaps / tolerance) ** 2) ** 2
            pose -= np.linalg.solve(
                weighted @ slopes + ODOMETRY_WEIGHT * np.eye(3),
                weighted @ gaps + ODOMETRY_WEIGHT * (pose - start),
            )
        return float((abs(gaps) < ON_WALL).sum() / len(points)), Pose(*pose)


def align(newest_first: Iterable[tuple[Pose, Scan]]) -> list[Scan]:
    """Keyframes, oldest first, in the frame of the robot at its last scan.

    Takes the robot's pose by odometry, and the scan in the robot's frame. It works back in time,
    so that the error is least where the answer is wanted, and stops where it loses track.
    """
    kept: list[Scan] = []
    walls = previous = None
    pose = kept_at = Pose()
    for odometry, scan in newest_first:
        pose, previous = pose @ (previous or odometry).inverse() @ odometry, odometry
        points = scan.points[thinned(scan.points, ON_WALL)]
        if len(points) < 2 * NEIGHBOURS or not np.isfinite(points).all():
            continue
        overlap, pose = walls.track(points, pose) if walls else (LEAST_OVERLAP, pose)
        if overlap < LEAST_OVERLAP or len(kept) == MOST_KEYFRAMES:
            break
        moved = kept_at.inverse() @ pose
        if overlap < GOOD_OVERLAP or norm(moved.xy) > KEYFRAME[0] or abs(moved.yaw) > KEYFRAME[1]:
            kept.append(scan.moved(pose))
            kept_at, walls = pose, _Walls(kept)
    return kept[::-1]
