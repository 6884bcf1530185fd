"""Clear glass, which returns a lidar's beams only where they meet it squarely.

Such a glint looks like a post. But a post stays where it is, and a glint follows the robot along
the pane. Glints and panes are both poses on the glass, with x running through it.
"""

import math
from collections.abc import Sequence

import numpy as np

from evolife.geometry import Array, Pose, heading, norm, wrap
from evolife.mapping.grid import Grid
from evolife.mapping.scan import Scan

REACH = 4.0
WIDEST_GLINT = math.radians(10)
CLEARLY_BEHIND = 0.2
HALF_PANE = 0.15  # how much glass one glint stands for, to each side
THICKNESS = 0.06  # how far a glint may lie off the line of another
TILT = math.radians(3)
NEIGHBOURS = 1.2  # glints that are further apart than this may have a doorway between them


def glints(scan: Scan) -> list[Pose]:
    """The narrow returns that stand out from what is behind them on both sides."""
    beams = scan.ends - scan.origin
    ranges = np.where(scan.hit, norm(beams), 1e3)
    steps = np.roll(ranges, -1) - ranges
    edges = np.flatnonzero(abs(steps) > CLEARLY_BEHIND)
    found = []
    for before, last in zip(edges, np.roll(edges, -1), strict=True):
        if steps[before] < 0 < steps[last] and ranges[last] < REACH:
            run = beams[np.arange(before + 1, last + 1 + len(beams) * (last < before)) % len(beams)]
            wide = abs(wrap(heading(run[-1]) - heading(run[0]))) > WIDEST_GLINT
            if not wide and len(run) < len(beams) / 4 and np.ptp(norm(run)) < THICKNESS:
                middle = run.mean(axis=0)
                found.append(Pose.at(scan.origin + middle, heading(middle)))
    return found


def offsets(one: Pose, others: Sequence[Pose]) -> Array:
    """How far along its line each of the others lies. Infinite for those that are not on it."""
    poses = np.reshape([(other.x, other.y, other.yaw) for other in others], (-1, 3))
    through, along = one.inverse().apply(poses[:, :2]).T
    in_line = (abs(through) < THICKNESS) & (np.cos(poses[:, 2] - one.yaw) > math.cos(TILT))
    return np.where(in_line, abs(along), np.inf)


def confirmed(
    scan: Scan, now: Sequence[Pose], earlier: Sequence[Pose], known: Sequence[Pose]
) -> list[Pose]:
    """New panes: glints of `now` that followed the robot from `earlier`, or go on from `known`."""
    panes: list[Pose] = []
    for glint in now:
        apart = offsets(glint, earlier)
        near = np.flatnonzero((apart > HALF_PANE) & (apart < NEIGHBOURS)).tolist()
        left_behind = [earlier[n] for n in near if sees_through(scan, earlier[n].xy)]
        if left_behind or (offsets(glint, known) < NEIGHBOURS).any():
            for pane in (glint, *left_behind):
                if not (offsets(pane, [*known, *panes]) < HALF_PANE).any():
                    panes.append(pane)
    return panes


def cells(panes: Sequence[Pose], grid: Grid) -> Array:
    """A mask of the cells that they cross."""
    mask = np.zeros(grid.cells.shape, bool)
    line = np.outer(np.arange(-1, 1, grid.resolution / 2 / HALF_PANE), [0, HALF_PANE])
    for pane in panes:
        points = pane.apply(line)
        mask[grid.index(points[grid.contains(points)])] = True
    return mask


def is_gone(pane: Pose, scan: Scan) -> bool:
    """The lidar is square to it, and gets no glint."""
    through, along = pane.inverse().apply(scan.origin)
    square = abs(along) < 2 * HALF_PANE and 2 * THICKNESS < abs(through) < REACH / 2
    return square and sees_through(scan, pane.apply([0, along]), spread=0.3)


def sees_through(scan: Scan, point: Array, spread: float = 0.05) -> bool:
    """Whether all beams within `spread` metres of a point, and their neighbours, go well past."""
    beams, sight = (scan.ends - scan.origin) @ [1, 1j], (point - scan.origin) @ [1, 1j]
    aside = abs(np.angle(beams * sight.conjugate()))
    towards = (beams != 0) & (aside < min(spread / abs(sight), TILT) + TILT / 2)
    return bool(towards.any() and (abs(beams[towards]) > abs(sight) + CLEARLY_BEHIND).all())
