"""Where an object is and how large, from depth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
import shapely
from scipy.spatial import KDTree

from evolife import native
from evolife.geometry import Array, Pose, heading, norm
from evolife.perception.frame import Box, Frame

VOXEL = 0.04
VOXELS_ACROSS = 12
CLUSTER_GAP = 0.1
FLOOR_TOLERANCE = 0.04
MOST_POINTS = 1500
CLEAR_SIGHT = 3.5
OVER_FURNITURE = 1.35  # what hides this height is taken for a wall
SLACK = 0.05  # how far a second measurement of a surface may stray from the first

Verdict = Literal["present", "gone", "mistaken", "hidden", "walled_off", "out_of_view"]


@dataclass(frozen=True, eq=False)
class Body:
    """The space that an object was seen to fill."""

    outline: Array  # convex, from above
    bottom: float
    top: float
    spot: Array  # a point on its surface
    seen_from: Pose  # from where `spot` was in plain sight

    @cached_property
    def footprint(self) -> shapely.Geometry:
        return shapely.multipoints(self.outline).convex_hull

    @property
    def centre(self) -> Array:
        return (self.outline.min(axis=0) + self.outline.max(axis=0)) / 2

    @property
    def corners(self) -> Array:
        return np.array([[*xy, z] for xy in self.outline for z in (self.bottom, self.top)])

    @property
    def size(self) -> tuple[float, float, float]:
        """Length, width and height."""
        corners = shapely.get_coordinates(self.footprint.buffer(1e-3).minimum_rotated_rectangle)
        width, length = sorted(norm(np.diff(corners[:3], axis=0)))
        return length, width, self.top - self.bottom

    @property
    def face(self) -> tuple[Pose, float]:
        """Of something flat and upright: its middle, pointing away from the viewer, and width."""
        spans = norm(self.outline[:, None] - self.outline[None])
        one, other = self.outline[list(np.unravel_index(spans.argmax(), spans.shape))]
        middle = Pose.at((one + other) / 2, heading(other - one) + math.pi / 2)
        behind = abs(middle.bearing_to(self.seen_from.xy)) > math.pi / 2
        return middle @ Pose(yaw=0 if behind else math.pi), float(spans.max())

    def distance_from(self, pose: Pose) -> float:
        return self.footprint.distance(shapely.Point(pose.xy))

    def moved(self, transform: Pose) -> "Body":
        return replace(
            self,
            outline=transform.apply(self.outline),
            spot=np.append(transform.apply(self.spot[:2]), self.spot[2]),
            seen_from=transform @ self.seen_from,
        )

    def touches(self, other: "Body") -> bool:
        level = self.bottom < other.top + SLACK and other.bottom < self.top + SLACK
        apart = self.outline.min(axis=0) > other.outline.max(axis=0) + 2 * SLACK
        apart |= other.outline.min(axis=0) > self.outline.max(axis=0) + 2 * SLACK
        return level and not apart.any() and self.footprint.distance(other.footprint) < 2 * SLACK

    def joined(self, newer: "Body") -> "Body":
        return replace(
            newer,
            outline=_hull(np.vstack([self.outline, newer.outline])),
            bottom=min(self.bottom, newer.bottom),
            top=max(self.top, newer.top),
        )


@dataclass(frozen=True)
class Sighting:
    label: str
    text: str  # what a sign reads
    box: Box
    body: Body

    @property
    def is_door(self) -> bool:
        return is_door(self.label)


def is_door(label: str) -> bool:
    return label.split()[-1:] == ["door"]


def measure(frame: Frame, mask: Array) -> Body | None:
    return _body(frame, _off_the_floor(frame.points(mask, MOST_POINTS)), None)


def _off_the_floor(points: Array) -> Array:
    raised = points[np.abs(points[:, 2]) > FLOOR_TOLERANCE]
    return raised if len(raised) else points


def _body(frame: Frame, points: Array, seed: Array | None) -> Body | None:
    """One connected surface: the largest, or the one nearest to the point `seed`."""
    if not len(points):
        return None
    points = _one_surface(points, seed)
    spot = points[norm(points - points.mean(axis=0)).argmin()]
    heights = points[:, 2]
    return Body(_hull(points[:, :2]), float(heights.min()), float(heights.max()), spot, frame.pose)


def _one_surface(points: Array, seed: Array | None) -> Array:
    open3d = native.load("open3d")
    voxel = max(VOXEL, float(np.ptp(points, axis=0).max()) / VOXELS_ACROSS)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    cloud = cloud.voxel_down_sample(voxel)
    clusters = np.asarray(cloud.cluster_dbscan(CLUSTER_GAP + voxel, min_points=1))
    if clusters.max() == 0:
        return points
    owners = clusters[KDTree(np.asarray(cloud.points)).query(points)[1]]
    chosen = np.bincount(owners).argmax() if seed is None else owners[norm(points - seed).argmin()]
    return points[owners == chosen]


def measure_box(frame: Frame, box: Box) -> Body | None:
    """The object in the middle of a box, apart from the floor and the background around it."""
    mask = np.zeros(frame.depth.shape, bool)
    mask[box.top : box.bottom, box.left : box.right] = True
    middle = np.zeros_like(mask)
    across, down = (box.right - box.left) // 3, (box.bottom - box.top) // 3
    middle[box.top + down : box.bottom - down, box.left + across : box.right - across] = True
    points = _off_the_floor(frame.points(middle, MOST_POINTS))
    if not len(points):
        return None
    ranges = norm(points - frame.camera[:3, 3])
    seed = points[ranges.argsort()[len(points) // 8]]
    # A wall joins what stands against it, so take nothing much deeper than the box is large.
    depth = float(frame.project(seed)[1])
    extent = max(box.right - box.left, box.bottom - box.top) * depth / frame.lens.fx
    points = frame.points(mask & (frame.depth < depth + extent / 2), MOST_POINTS)
    return _body(frame, _without_backdrop(frame, box, _off_the_floor(points)), seed)


def _without_backdrop(frame: Frame, box: Box, points: Array) -> Array:
    """A surface that goes on above the box is a wall behind it, unless there is little else."""
    band = np.zeros(frame.depth.shape, bool)
    margin = max(len(band) // 80, 2)
    band[max(box.top - 2 * margin, 0) : max(box.top - margin, 0), box.left : box.right] = True
    above = _off_the_floor(frame.points(band, MOST_POINTS))
    if not len(above) or not len(points):
        return points
    apart = KDTree(above[:, :2]).query(points[:, :2], distance_upper_bound=SLACK)[0] > SLACK
    return points[apart] if apart.mean() > 0.2 else points


def check(frame: Frame, body: Body) -> Verdict:
    """Whether depth still shows a surface where `body` was."""
    nearest = shapely.shortest_line(body.footprint, shapely.Point(frame.pose.xy)).coords[0]
    over = np.array([[*point, OVER_FURNITURE] for point in (nearest, body.spot[:2])])
    if (frame.gap_behind(over) < -2 * SLACK).all():
        return "walled_off"
    if _points_in(frame, body, SLACK / 2) >= 8:
        return "present"
    gap = frame.gap_behind(body.spot[None])[0]
    if np.isnan(gap):
        return "out_of_view"
    if gap < -2 * SLACK:
        return "hidden"
    flat = body.top - body.bottom < SLACK
    return "present" if flat and gap < 2 * SLACK else "gone"


def seen_empty(frame: Frame, body: Body) -> bool:
    """Stricter than `check`, for a glance in passing, with the robot placed a little wrongly."""
    depth = float(frame.project(body.spot)[1])
    if not 0 < depth < CLEAR_SIGHT or not frame.gap_behind(body.spot[None])[0] > 3 * SLACK:
        return False
    smallest = min(body.top - body.bottom, float(np.ptp(body.outline, axis=0).max()))
    if smallest < max(2 * SLACK, 4 * depth / frame.lens.fx):
        return False
    return _points_in(frame, body, 3 * SLACK) == 0


def _points_in(frame: Frame, body: Body, margin: float) -> int:
    x, y, z = frame.cloud
    # The lowest slice is left out: it holds the floor or the table that the object stood on.
    level = (z > body.bottom + SLACK / 2) & (z < body.top + SLACK)
    return int(shapely.contains_xy(body.footprint.buffer(margin), x[level], y[level]).sum())


def _hull(points: Array) -> Array:
    hull = cv2.convexHull(points.astype(np.float32))
    return cv2.approxPolyDP(hull, 0.01, closed=True).reshape(-1, 2).astype(float)
