"""What a few scans show of a place."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from evolife.mapping.scan import Scan, thinned

THINNING = 0.1  # one point a square of this size, so that near walls do not outvote far ones
SAME_SURFACE = 0.2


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

    def mirrored(self) -> "Evidence":
        image, flip = copy(self), np.array([1, -1])
        image.points, image.origins = self.points * flip, self.origins * flip
        image.robot = self.robot * flip
        return image
