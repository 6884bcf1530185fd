"""People's legs in a lidar scan."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from evolife.geometry import Array, norm
from evolife.mapping.scan import Scan

# Metres.
REACH = 6.0
STANDS_OUT = 0.07
THINNEST, THICKEST, BOTH_LEGS = 0.07, 0.2, 0.4  # a chair's are thinner, and from afar two are one
LEG_RADIUS = 0.06
BULGE = 0.012  # by which a leg's middle is nearer than its edges. A jamb and a glint are flat
GRAZING = (0.05, 0.16)  # between neighbouring returns
NOTCH = 0.025
PLAIN_WITHIN = 1.3  # from further off, too few beams meet a leg to show its shape
BODY = 0.26  # how far a body and its feet reach beyond the middle of a leg
SAME_LEG = 0.2
REMEMBERED_FOR, LEAST_SCANS = 3.0, 3  # seconds, and the scans in them that showed it plainly
FURNITURE_AFTER, OUT_OF_VIEW = 32.0, 15.0  # seconds
KEPT_LONE = 50


@dataclass(frozen=True, eq=False)
class Post:
    """Something narrow that stands clear of what is behind it."""

    centre: Array
    plain: bool  # near enough for its shape to show
    is_leg: bool


def posts(scan: Scan) -> list[Post]:
    """Those that are about as wide as a leg or two."""
    beams = scan.ends - scan.origin
    said = scan.hit | beams.any(axis=1)  # a beam with no reading must not cut a wall into pieces
    beams, ranges = beams[said], np.where(scan.hit, norm(beams), 1e3)[said]
    steps = np.roll(ranges, -1) - ranges
    edges = np.flatnonzero(abs(steps) > STANDS_OUT)
    ends = np.roll(edges, -1)
    standing = (steps[edges] < 0) & (steps[ends] > 0) & (ranges[ends] < REACH)
    found = []
    for before, last in zip(edges[standing], ends[standing], strict=True):
        run = np.arange(before + 1, last + 1 + len(beams) * (last < before)) % len(beams)
        first, nearest = beams[run[0]], float(ranges[run].min())
        spacing = nearest * abs(np.angle((first @ [1, 1j]) / (beams[before] @ [1, 1j])))
        width = norm(beams[last] - first) + spacing
        if THINNEST <= width <= BOTH_LEGS and ranges[run].max() - nearest < BOTH_LEGS:
            middle = beams[run].mean(axis=0)
            plain = nearest < PLAIN_WITHIN
            centre = scan.origin + middle * (nearest + LEG_RADIUS) / norm(middle)
            # A wall that is seen nearly edge on goes on behind its jamb, in long steps.
            behind = np.take(steps, [[before, before - 1], [last, last + 1]], mode="wrap")
            behind[0] *= -1
            jamb = ((behind[:, 0] < GRAZING[1]) & (behind[:, 1] > GRAZING[0])).any()
            found.append(Post(centre, plain, plain and not jamb and _is_leg(ranges[run], width)))
    return found


def _is_leg(ranges: Array, width: float) -> bool:
    """Round, or notched as legs are that stand together. Furniture of this width is convex."""
    if width <= THICKEST:
        middle = ranges[len(ranges) // 3 : len(ranges) - len(ranges) // 3].mean()
        return bool(min(ranges[0], ranges[-1]) - middle > BULGE)
    smooth = np.convolve(ranges, np.ones(3) / 3, "valid")
    nearest_before = np.minimum.accumulate(smooth)
    nearest_after = np.minimum.accumulate(smooth[::-1])[::-1]
    return bool((smooth - np.maximum(nearest_before, nearest_after)).max() > NOTCH)


@dataclass(eq=False)
class Lone:
    """A leg with no other beside it."""

    centre: Array
    seen_at: float
    seconds: float = 0.0  # for which it has stood there


class LegTracker:
    """Legs that hide each other lose their shape for a moment, and are legs all the same.

    A lone one that never moves is a lamp or a bin."""

    def __init__(self) -> None:
        self._seen: list[tuple[float, Array]] = []  # the stamps and middles of plain legs
        self._lone: deque[Lone] = deque(maxlen=KEPT_LONE)

    def legs(self, found: list[Post], stamp: float) -> Array:
        """The middles of those that are near. Call it for each scan."""
        self._seen = [one for one in self._seen if abs(stamp - one[0]) < REMEMBERED_FOR]
        self._seen += [(stamp, post.centre) for post in found if post.is_leg]
        known = np.reshape([centre for _, centre in self._seen], (-1, 2))

        def was_a_leg(post: Post) -> bool:
            return post.plain and (norm(known - post.centre) < SAME_LEG).sum() >= LEAST_SCANS

        legs = [post for post in found if post.is_leg or was_a_leg(post)]
        legs = [post for post in legs if not self._is_furniture(post, found, stamp)]
        return np.reshape([post.centre for post in legs], (-1, 2))

    def _is_furniture(self, post: Post, found: list[Post], stamp: float) -> bool:
        if any(
            norm(other.centre - post.centre) < BOTH_LEGS for other in found if other is not post
        ):
            return False
        same = (one for one in self._lone if norm(one.centre - post.centre) < SAME_LEG)
        if (lone := next(same, None)) is None:
            self._lone.append(lone := Lone(post.centre, stamp))
        # After a while out of view, it may be someone else who stands there.
        gap, lone.seen_at = abs(stamp - lone.seen_at), stamp
        lone.seconds = lone.seconds + gap if gap < OUT_OF_VIEW else 0.0
        return lone.seconds > FURNITURE_AFTER
