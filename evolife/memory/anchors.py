"""Keeping a new site's entries on its map while SLAM bends that map to close a loop."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from evolife.geometry import Array, Pose, norm
from evolife.mapping.evidence import Evidence
from evolife.mapping.grid import OCCUPIED, Grid, dilate
from evolife.mapping.matching import Matcher
from evolife.mapping.near_walls import NearWalls
from evolife.mapping.scan import Scan

SPACING = 1.0
MOST_ANCHORS = 2000
SLIPPED = 0.2  # the share of its points that must leave the walls before a scan is refitted
CLEARLY_BETTER = 0.05


@dataclass
class Anchor:
    at: float
    scan: Scan
    best: float = 0.0  # the largest share of its points that has lain on walls

    def share(self, walls: Grid) -> float:
        return float(walls.at(self.scan.points[::4], False).mean())


class Anchors:
    """SLAM does not say how each old pose moved, so the scans taken there are fitted again."""

    def __init__(self) -> None:
        self._anchors: deque[Anchor] = deque(maxlen=MOST_ANCHORS)
        self._spot: Array | None = None
        self._walls: NearWalls | None = NearWalls()  # None once the anchors have moved

    def add(self, at: float, scan: Scan) -> None:
        if scan.hit.any() and (self._spot is None or norm(scan.origin - self._spot) > SPACING):
            self._anchors.append(Anchor(at, scan))
            self._spot = scan.origin
            if self._walls:
                self._walls.add(scan)

    def mended(self, grid: Grid) -> Grid:
        """SLAM's map, with every wall that an anchor saw from near by."""
        if self._walls is None:
            self._walls = NearWalls()
            for anchor in self._anchors:
                self._walls.add(anchor.scan)
        return self._walls.over(grid)

    def follow(self, grid: Grid) -> Iterator[tuple[Pose, float, float]]:
        """Each correction, with the span of time that it applies to."""
        walls = grid.holding(dilate(grid.cells == OCCUPIED, math.ceil(0.1 / grid.resolution)))
        anchors, matcher, correction = list(self._anchors), None, Pose()
        ends = [anchor.at for anchor in anchors[1:]] + [math.inf]
        for anchor, until in zip(anchors, ends, strict=False):
            share = anchor.share(walls)
            if share < anchor.best - SLIPPED or correction != Pose():
                matcher = matcher or Matcher(grid)
                correction = _refit(matcher, anchor.scan, correction)
                anchor.scan = anchor.scan.moved(correction)
                anchor.best = anchor.share(walls)
                if correction != Pose():
                    self._walls = None
                    yield correction, anchor.at, until
            else:
                anchor.best = max(anchor.best, share)


def _refit(matcher: Matcher, scan: Scan, before: Pose) -> Pose:
    """A map bends gradually along the robot's path, so the anchor before is a good guess."""
    evidence = Evidence([scan])
    fits = [matcher.judge(evidence, matcher.refine(evidence, guess)) for guess in {before, Pose()}]
    best = max(fits, key=lambda fit: fit.score)
    better = best.score > matcher.judge(evidence, Pose()).score + CLEARLY_BETTER
    return best.transform if better and best.agreement > 0.5 else Pose()
