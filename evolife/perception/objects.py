"""Where an object is and how large, from depth."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from evolife.geometry import Array, Pose, heading, norm
from evolife.perception.frame import Box, Frame

VOXELS_ACROSS = 20
CLUSTER_GAP = 0.075
FLOOR_TOLERANCE = 0.04
MOST_POINTS = 1500
CLEAR_SIGHT = 3.5
OVER_FURNITURE = 1.35  # what hides this height is taken for a wall
SLACK = 0.05  # how far a second measurement of a surface may stray from the first

BOX_MARGIN = 0.25  # what is measured from a box takes in some of its surroundings
LEAST_ERROR, ERROR_A_METRE = 0.04, 0.05  # of a robot's pose: a few centimetres and degrees
SAME_SPACE = 0.35  # an intersection over union
PART = 0.85  # of the whole's length
PLAIN_PIXELS = 0.06  # of the view's width: a detector should not miss a thing that large
CUT_OFF = 0.1  # the error of a view that ends at the bottom of the picture, and so lacks the front
CUT_ASIDE = 0.04  # and of one that ends at a side, so that a whole view from there is the better

Verdict = Literal[
    "present", "unconfirmed", "gone", "mistaken", "hidden", "walled_off", "out_of_view"
]


@dataclass(frozen=True, eq=False)
class Body:
    """The space that an object was seen to fill."""

    outline: Array  # convex, from above
    bottom: float
    top: float
    spot: Array  # a point on its surface
    seen_from: Pose  # from where `spot` was in plain sight
    error: float = 2 * SLACK  # metres by which it may be misplaced
    margin: float = BOX_MARGIN  # metres of its surroundings that the outline may take in

    @cached_property
    def footprint(self) -> shapely.Geometry:
        return shapely.multipoints(self.outline).convex_hull

    @property
    def centre(self) -> Array:
        return (self._bounds[0, :2] + self._bounds[1, :2]) / 2

    @property
    def span(self) -> float:
        """The most that it measures across, from above."""
        return float(norm(self.outline[:, None] - self.outline).max())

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

    @cached_property
    def _bounds(self) -> Array:
        """The lowest and the highest x, y and z."""
        low, high = self.outline.min(axis=0), self.outline.max(axis=0)
        return np.array([[*low, self.bottom], [*high, self.top]])

    def touches(self, other: "Body") -> bool:
        """As far as their errors let one tell."""
        slack = max(math.hypot(self.error, other.error), 2 * SLACK)
        gaps = np.maximum(self._bounds[0] - other._bounds[1], other._bounds[0] - self._bounds[1])
        near = gaps[2] < SLACK + slack / 5 and gaps[:2].max() < slack
        return bool(near and self.footprint.distance(other.footprint) < slack)

    def may_be(self, other: "Body") -> bool:
        """They touch, and neither stands on the other, as on a table that was mislabelled."""
        lower, upper = sorted((self, other), key=lambda body: body.top)
        tall = min(body.top - body.bottom for body in (self, other)) > 2 * SLACK
        stacked = tall and upper.bottom > lower.top - SLACK and upper.span < lower.span / 2
        return not stacked and self.touches(other)

    def holds(self, part: "Body") -> bool:
        """Whether that may be a view of a part of this one, which has then not moved."""
        gaps = shapely.distance(self.footprint, shapely.points(part.outline))
        return bool(gaps.max() < self.error + part.error and part.span < PART * self.span)

    def overlap(self, other: "Body") -> float:
        """The intersection over union of their bounding boxes, each grown by their errors."""
        shared, one, two = self._volumes(other)
        return shared / (one + two - shared)

    def is_like(self, other: "Body") -> bool:
        """Whether they may be views of one object, of which either may show only a part."""
        shared, one, two = self._volumes(other)
        part = shared > 0.5 * min(one, two) and abs(self.top - other.top) < 2 * SLACK
        return part or shared > SAME_SPACE * (one + two - shared)

    def _volumes(self, other: "Body") -> tuple[float, float, float]:
        """What they share, and each one's own."""
        grown = np.array([[-1], [1]]) * [1, 1, 0.3] * math.hypot(self.error, other.error) / 2
        one, two = self._bounds + grown, other._bounds + grown
        shared = np.maximum(np.minimum(one[1], two[1]) - np.maximum(one[0], two[0]), 0)
        return shared.prod(), (one[1] - one[0]).prod(), (two[1] - two[0]).prod()

    def joined(self, newer: "Body") -> "Body":
        """The better view, and what the other shows beyond their errors. So noise adds nothing."""
        better, other = (newer, self) if newer.error <= self.error + 0.01 else (self, newer)
        corners = shapely.points(other.outline)
        nearest = shapely.get_coordinates(shapely.shortest_line(better.footprint, corners))[::2]
        gaps = norm(other.outline - nearest)
        beyond = gaps > math.hypot(self.error, newer.error)
        extra = other.outline[beyond]
        if other is newer:  # its corners are new to the outline, and get no benefit of the doubt
            extra = extra + (nearest - other.outline)[beyond] * other.error / gaps[beyond, None]
        return replace(
            better,
            outline=_hull(np.vstack([better.outline, extra])),
            bottom=other.bottom if other.bottom < better.bottom - SLACK else better.bottom,
            top=other.top if other.top > better.top + SLACK else better.top,
        )


@dataclass(frozen=True)
class Sighting:
    label: str
    text: str  # what a sign reads
    box: Box
    body: Body
    confidence: float = 0.95  # the detector's own, from 0 to 1

    @property
    def is_door(self) -> bool:
        return is_door(self.label)


def is_door(label: str) -> bool:
    return label.split()[-1:] == ["door"]


def measure(frame: Frame, mask: Array) -> Body | None:
    body = _body(frame, _off_the_floor(frame, frame.points(mask, MOST_POINTS)), None)
    cut = CUT_OFF * bool(mask[-1].any()) + CUT_ASIDE * bool(mask[:, [0, -1]].any())
    return body and replace(body, error=body.error + cut, margin=0.0)


def _off_the_floor(frame: Frame, points: Array) -> Array:
    eye = frame.camera[:3, 3]
    noise = frame.noise * norm(points - eye) * eye[2]
    raised = points[np.abs(points[:, 2]) > FLOOR_TOLERANCE + 2 * noise]
    return raised if len(raised) else points


def _body(frame: Frame, points: Array, seed: Array | None) -> Body | None:
    """One connected surface: the largest, or the one nearest to the point `seed`."""
    if not len(points):
        return None
    points, eye = _one_surface(points, seed), frame.camera[:3, 3]
    depths = (points - eye) @ frame.camera[:3, 2]
    # The nearest and the furthest points are those that noise has moved most.
    nearest, furthest = float(depths.min()), float(depths.max())
    middle, spread = (nearest + furthest) / 2, 2.5 * frame.noise
    limits = (
        min(nearest + spread * nearest**2, middle),
        max(furthest - spread * furthest**2, middle),
    )
    points = eye + (points - eye) * (depths.clip(*limits) / depths)[:, None]
    spot = points[norm(points - points.mean(axis=0)).argmin()]
    error = LEAST_ERROR + ERROR_A_METRE * frame.pose.distance_to(spot) + frame.noise * middle**2
    bottom, top = float(points[:, 2].min()), float(points[:, 2].max())
    return Body(_hull(points[:, :2]), bottom, top, spot, frame.pose, error)


def _one_surface(points: Array, seed: Array | None) -> Array:
    """Joined by voxels that touch. A large object gets large ones, since its points are sparse."""
    lowest = points.min(axis=0)
    voxel = CLUSTER_GAP + float((points.max(axis=0) - lowest).max()) / VOXELS_ACROSS
    cells = tuple(((points - lowest) / voxel).astype(int).T)
    filled = np.zeros([axis.max() + 1 for axis in cells], bool)
    filled[cells] = True
    clusters, count = ndimage.label(filled, np.ones((3, 3, 3)))
    if count == 1:
        return points
    owners = clusters[cells]
    chosen = np.bincount(owners).argmax() if seed is None else owners[norm(points - seed).argmin()]
    return points[owners == chosen]


def measure_box(frame: Frame, box: Box) -> Body | None:
    """The object in the middle of a box, apart from the floor and the background around it."""
    mask = np.zeros(frame.depth.shape, bool)
    mask[box.top : box.bottom, box.left : box.right] = True
    middle = np.zeros_like(mask)
    across, down = (box.right - box.left) // 3, (box.bottom - box.top) // 3
    middle[box.top + down : box.bottom - down, box.left + across : box.right - across] = True
    points = _off_the_floor(frame, frame.points(middle, MOST_POINTS))
    if not len(points):
        return None
    ranges = norm(points - frame.camera[:3, 3])
    seed = points[ranges.argsort()[len(points) // 8]]
    # A wall joins what stands against it, so take nothing much deeper than the box is large.
    depth = float(frame.project(seed)[1])
    extent = max(box.right - box.left, box.bottom - box.top) * depth / frame.lens.fx
    points = frame.points(mask & (frame.depth < depth + extent / 2), MOST_POINTS)
    return _body(frame, _without_backdrop(frame, box, _off_the_floor(frame, points)), seed)


def _without_backdrop(frame: Frame, box: Box, points: Array) -> Array:
    """A surface that goes on above the box is a wall behind it, unless there is little else."""
    band = np.zeros(frame.depth.shape, bool)
    margin = max(len(band) // 80, 2)
    band[max(box.top - 2 * margin, 0) : max(box.top - margin, 0), box.left : box.right] = True
    above = _off_the_floor(frame, frame.points(band, MOST_POINTS))
    if not len(above) or not len(points):
        return points
    apart = KDTree(above[:, :2]).query(points[:, :2], distance_upper_bound=SLACK)[0] > SLACK
    return points[apart] if apart.mean() > 0.2 else points


def check(frame: Frame, body: Body) -> Verdict:
    """What depth alone says of `body`. A surface there may be that of anything."""
    nearest = shapely.shortest_line(body.footprint, shapely.Point(frame.pose.xy)).coords[0]
    over = np.array([[*point, OVER_FURNITURE] for point in (nearest, body.spot[:2])])
    if (frame.gap_behind(over) < -2 * SLACK).all():
        return "walled_off"
    if _points_in(frame, body, SLACK / 2) >= 8:
        return "unconfirmed"
    gap = frame.gap_behind(body.spot[None])[0]
    if np.isnan(gap):
        return "out_of_view"
    if gap < -2 * SLACK:
        return "hidden"
    flat = body.top - body.bottom < SLACK
    if (flat and gap < 2 * SLACK) or _points_in(frame, body, body.error) >= 8:
        return "unconfirmed"
    return "gone"


def in_plain_view(frame: Frame, body: Body) -> bool:
    """Whole, large enough and with nothing in front."""
    pixels, depth = frame.project(body.corners)
    height, width = frame.depth.shape
    whole = (depth > 0).all() and ((pixels >= 0) & (pixels < (width, height))).all()
    large = np.ptp(pixels, axis=0).min() > PLAIN_PIXELS * width
    return bool(whole and large and abs(frame.gap_behind(body.spot[None])[0]) < 0.15)


def seen_empty(frame: Frame, body: Body) -> bool:
    """Stricter than `check`, for a glance in passing, with the robot placed a little wrongly."""
    depth = float(frame.project(body.spot)[1])
    if not 0 < depth < CLEAR_SIGHT or not frame.gap_behind(body.spot[None])[0] > 3 * SLACK:
        return False
    smallest = min(body.top - body.bottom, float(np.ptp(body.outline, axis=0).max()))
    if smallest < max(2 * SLACK, 4 * depth / frame.lens.fx):
        return False
    return _points_in(frame, body, max(3 * SLACK, body.error + ERROR_A_METRE * depth)) == 0


def _points_in(frame: Frame, body: Body, margin: float) -> int:
    x, y, z = frame.cloud
    # The lowest slice is left out: it holds the floor or the table that the object stood on.
    level = (z > body.bottom + SLACK / 2) & (z < body.top + SLACK)
    return int(shapely.contains_xy(body.footprint.buffer(margin), x[level], y[level]).sum())


def _hull(points: Array) -> Array:
    hull = cv2.convexHull(points.astype(np.float32))
    return cv2.approxPolyDP(hull, 0.01, closed=True).reshape(-1, 2).astype(float)
