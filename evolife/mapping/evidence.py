"""What a few scans show of a place."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from evolife.geometry import Array
from evolife.mapping.scan import Scan, thinned

THINNING = 0.1  # one point a square of this size, so that near walls do not outvote far ones
SAME_SURFACE = 0.2
NORMALS = np.exp(1j * np.radians(np.arange(0, 180, 0.5)))[:, None].view(float)


class Evidence:
    """What stood still in some aligned scans: points, each with the spot that it was seen from."""

    def __init__(self, scans: Sequence[Scan]) -> None:
        points = np.vstack([scan.points for scan in reversed(scans)])
        origins = np.vstack([np.broadcast_to(s.origin, s.points.shape) for s in reversed(scans)])
        kept = thinned(points, THINNING)
        if len(scans) > 1:  # a passer-by leaves points that most scans see past
            beyond = np.array([scan.beyond(points[kept]) for scan in scans])
            seen, passed = abs(beyond) <= SAME_SURFACE, beyond > SAME_SURFACE
            kept = kept[passed.sum(axis=0) <= seen.sum(axis=0)]
        self.points, self.origins = points[kept], origins[kept]
        self.robot = scans[-1].origin

    def sample(self, most: int) -> "Evidence":
        some, every = copy(self), np.s_[:: 1 + len(self.points) // (most + 1)]
        some.points, some.origins = self.points[every], self.origins[every]
        return some

    def mirrored(self) -> "Evidence":
        image, flip = copy(self), np.array([1, -1])
        image.points, image.origins = self.points * flip, self.origins * flip
        image.robot = self.robot * flip
        return image

    def without_longest_walls(self, count: int) -> "Evidence":
        rest = copy(self)
        for _ in range(count):
            if len(rest.points):
                kept = ~_longest_wall(rest.points - self.robot)
                rest.points, rest.origins = rest.points[kept], rest.origins[kept]
        return rest


def _longest_wall(points: Array) -> Array:
    """Which points lie on the straight line that holds the most, by a Hough transform."""
    offsets = np.rint(NORMALS @ (points.T / THINNING)).astype(int)
    offsets -= offsets.min()
    width = offsets.max() + 3
    cells = offsets + width * np.arange(len(NORMALS))[:, None]
    votes = np.bincount(cells.ravel(), minlength=width * len(NORMALS)).reshape(-1, width)
    votes = votes + np.roll(votes, 1, axis=1) + np.roll(votes, -1, axis=1)
    normal, offset = np.unravel_index(votes.argmax(), votes.shape)
    return abs(offsets[normal] - offset) <= 1
