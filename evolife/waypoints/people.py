"""Telling people from the building in a scan, so that routes take no one for a wall."""

from collections import deque
from dataclasses import replace

import numpy as np

from evolife.geometry import Array, norm
from evolife.mapping.grid import FREE, OCCUPIED, Grid, regions
from evolife.mapping.legs import LEG_RADIUS, LegTracker, Post, posts
from evolife.mapping.scan import Scan

# Metres.
SAME_POST = 0.2
WIDEST_TRACE = 0.6  # of two legs on a map
BEHIND, ASIDE = np.arange(0.15, 0.7, 0.1), np.arange(-0.1, 0.11, 0.04)
KEPT_FIXTURES = 200
KEPT_FOR, JUST_NOW = 30.0, 4.0  # seconds


class People:
    """From afar, anything like a pair of legs may be. From near, its shape tells."""

    def __init__(self) -> None:
        self._tracker = LegTracker()
        self._fixtures: deque[Array] = deque(maxlen=KEPT_FIXTURES)
        self._recent: list[tuple[float, Array]] = []  # since one person may hide another

    def take_out(self, grid: Grid, mapped: Grid, scan: Scan) -> tuple[list[Array], list[Array]]:
        """Frees the cells of whoever may be a person. Returns the legs that plainly are, and
        all that has just looked like legs. `mapped` is a mask of SLAM's obstacles."""
        found = [post for post in posts(scan) if not _ends_a_wall(post, scan, grid)]
        found = [
            replace(p, is_leg=False) if p.is_leg and _is_built_in(p, mapped) else p for p in found
        ]
        legs = self._tracker.legs(found, scan.stamp)
        for post in found:
            fixture = self._is_fixture(post, legs)
            self._recent = [one for one in self._recent if norm(one[1] - post.centre) > SAME_POST]
            self._recent += [] if fixture else [(scan.stamp, post.centre)]
        self._recent = [one for one in self._recent if abs(scan.stamp - one[0]) < KEPT_FOR]
        for _, spot in self._recent:
            _erase(grid, spot)
        return list(legs), [spot for at, spot in self._recent if scan.stamp - at < JUST_NOW]

    def _is_fixture(self, post: Post, legs: Array) -> bool:
        if (norm(legs - post.centre) < 2 * SAME_POST).any():
            return False
        known = (norm(np.reshape(self._fixtures, (-1, 2)) - post.centre) < SAME_POST).any()
        if post.plain and not known:
            self._fixtures.append(post.centre)
        return bool(post.plain or known)


def _ends_a_wall(post: Post, scan: Scan, grid: Grid) -> bool:
    """A jamb that is seen edge on stands as clear as a leg does."""
    away = (post.centre - scan.origin) / norm(post.centre - scan.origin)
    behind = post.centre + BEHIND[:, None, None] * away + ASIDE[:, None] * away[::-1] * (1, -1)
    walled = grid.at(behind.reshape(-1, 2)).reshape(len(BEHIND), -1) == OCCUPIED
    return bool(walled.any(axis=1).all())


def _is_built_in(post: Post, mapped: Grid) -> bool:
    """SLAM has it as a part of something that is too large for a person."""
    window = mapped.part(mapped.span(post.centre, WIDEST_TRACE))
    parts, ranges = regions(window.cells, connectivity=8), window.ranges_from(post.centre)
    return bool(
        np.intersect1d(parts[ranges < LEG_RADIUS], parts[ranges > 0.8 * WIDEST_TRACE]).any()
    )


def _erase(grid: Grid, centre: Array) -> None:
    """Only what stands free there, so that no hole is made in a wall."""
    if not grid.contains(centre):
        return
    window = grid.part(grid.span(centre, WIDEST_TRACE))
    if window.cells.max() < OCCUPIED:
        return
    parts = regions(window.cells == OCCUPIED, connectivity=8)
    ranges = window.ranges_from(centre)
    own = np.setdiff1d(parts[ranges < WIDEST_TRACE / 2], parts[ranges > 0.8 * WIDEST_TRACE])
    window.cells[np.isin(parts, own) & (parts > 0)] = FREE
