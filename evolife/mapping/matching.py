"""Finding where scans lie in a saved map, and refusing when that is not certain."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from functools import cached_property

import cv2
import numpy as np

from evolife.geometry import Array, Pose, norm, wrap
from evolife.mapping.correlation import APART, Correlator
from evolife.mapping.distances import blocked, settle, slide
from evolife.mapping.evidence import THINNING, Evidence
from evolife.mapping.fit import CERTAIN, PLAUSIBLE, Fit
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, dilate, distance_from

GUESSES, CLOSE_GUESSES = 24, 300
SAMPLE = 400  # points that are enough to settle a guess
ON_WALL = 0.12
IN_FRONT = 0.4
BORDER = 0.5
WIDEST_DOOR = 1.3
PLAIN_WALLS, LEAST_DETAIL = 2, 2.0  # so many metres must agree besides so many straight walls


class Matcher:
    """Fits evidence to one saved map."""

    def __init__(self, grid: Grid, distinct: bool = True) -> None:
        """A map that is not known to be `distinct` may be a part of another."""
        self.grid, self.distinct = grid, distinct
        left, top, width, height = cv2.boundingRect((grid.cells != UNKNOWN).view(np.uint8))
        pad = self._cells_in(BORDER)
        self._span = np.s_[
            max(top - pad, 0) : top + height + pad, max(left - pad, 0) : left + width + pad
        ]
        self._known = grid.part(self._span)
        distance = distance_from(self._known.cells == OCCUPIED, 1)
        np.minimum(distance, 1e4, out=distance)  # it is all but infinite in a map with no obstacle
        distance *= grid.resolution
        self._distance = self._known.holding(distance)
        self._on_wall = max(ON_WALL, 1.2 * grid.resolution)

    def _cells_in(self, metres: float) -> int:
        return math.ceil(min(metres / self.grid.resolution, 50))

    @cached_property
    def area(self) -> float:
        return float(np.count_nonzero(self._known.cells == FREE)) * self.grid.resolution**2

    @cached_property
    def _correlator(self) -> Correlator:
        return Correlator(self._known, self._distance.cells)

    @cached_property
    def _ground(self) -> Grid:
        """FREE or UNKNOWN only well inside either: a mapper may have missed a wall between them."""
        cells, margin = self._known.cells, self._cells_in(THINNING)
        ground = np.full_like(cells, OCCUPIED)
        for kind in FREE, UNKNOWN:
            ground[~dilate(cells != kind, margin)] = kind
        return self._known.holding(ground)

    def holds(self, other: "Matcher", transform: Pose) -> bool:
        """Whether another map, so moved, is of this floor: its walls are walls here too."""
        walls = transform.apply(other.grid.centres(*np.nonzero(other.grid.cells == OCCUPIED)))
        agrees = self._distance.at(walls, np.inf) <= self._on_wall
        on_floor = ~agrees & (self._ground.at(walls) == FREE)
        return bool(agrees.mean() > 0.5 and on_floor.mean() <= CERTAIN[0][2])

    def search(
        self, evidence: Evidence, within: Array | None = None, best: Fit | None = None
    ) -> list[Fit]:
        """The best few fits anywhere in the map, or with the robot in the mask `within`.

        Those that cannot rival the best, which may be one in another map, are left out.
        """
        local, robot = evidence.points - evidence.robot, Pose.at(-evidence.robot)
        mask = None if within is None else within[self._span]
        sample = local[:: 1 + len(local) // SAMPLE]
        poses = settle(self._distance, sample, self._correlator.guesses(local, GUESSES, mask))

        def allowed(pose: Pose) -> bool:
            return mask is None or bool(self._known.holding(mask).at(pose.xy, False))

        def on_walls(pose: Pose) -> float:
            return float((self._distance.at(pose.apply(local), np.inf) <= self._on_wall).mean())

        shares, fits = {pose: on_walls(pose) for pose in poses if allowed(pose)}, list[Fit]()
        for pose in sorted(shares, key=lambda pose: -shares[pose]):
            if best and shares[pose] < best.least_for_a_rival(len(local)):
                break
            fits.append(self.judge(evidence, pose @ robot))
            best = max(fits[-1], best or fits[-1], key=_score)
        if fits:  # a step along a corridor is no peak of the search, but is a rival
            own = max(fits, key=_score).transform @ robot.inverse()
            aside = slide(self._distance, own.apply(sample), 1.1 * APART[0]) @ own
            fits += [self.judge(evidence, aside @ robot)] if allowed(aside) else []
        return fits

    def refine(self, evidence: Evidence, guess: Pose) -> Pose:
        return self.refine_all(evidence, [guess])[0]

    def refine_all(self, evidence: Evidence, guesses: Sequence[Pose]) -> list[Pose]:
        robot, local = Pose.at(evidence.robot), evidence.points - evidence.robot
        poses = settle(self._distance, local, [guess @ robot for guess in guesses])
        return [pose @ robot.inverse() for pose in poses]

    def guesses(self, evidence: Evidence, closely: Array | None) -> list[Pose]:
        """The best few transforms anywhere, or else all likely ones with the robot in a mask."""
        local = evidence.points - evidence.robot
        if closely is None:
            poses = self._correlator.guesses(local, GUESSES)
        else:
            poses = self._correlator.all_likely(local, CLOSE_GUESSES, closely[self._span])
        settled = settle(self._distance, local, poses)
        distinct = {tuple(np.round(astuple(pose), 1)): pose for pose in settled}
        return [pose @ Pose.at(-evidence.robot) for pose in distinct.values()]

    def judge(self, evidence: Evidence, transform: Pose, slack: float = 0.0) -> Fit:
        """With `slack`, a point may lie so many metres further from its wall."""
        points, origins = transform.apply(evidence.points), transform.apply(evidence.origins)
        back = (origins - points) / np.maximum(norm(origins - points) / IN_FRONT, 1)[:, None]
        clearance = self._distance.at(points, np.inf)
        on_wall = clearance <= self._on_wall + slack
        # The back of a saved wall is not the surface that was saved.
        agrees = on_wall & (self._ground.at(points + back) != UNKNOWN)
        # A beam that ends on a wall may well have grazed one, so only the others are traced.
        through = np.zeros_like(on_wall)
        through[~on_wall] = blocked(self._distance, origins[~on_wall], (points + back)[~on_wall])
        on_floor = ~on_wall & ~through & (self._ground.at(points) == FREE)
        kinds = (agrees, on_floor, through, on_floor & (clearance <= WIDEST_DOOR / 2))
        shares = [float(kind.sum()) / max(len(points), 1) for kind in kinds]
        wall = float(agrees.sum()) * THINNING
        return Fit(transform, shares[0], shares[1], shares[2], wall, shares[3])


def locate(
    evidence: Evidence, maps: Mapping[int, Matcher], within: Mapping[int, Array] | None = None
) -> tuple[int, Fit] | None:
    """Which map the evidence belongs to and where, or None unless that is certain.

    `within` may hold, for any of the maps, a mask of the cells where the robot is said to be.
    """
    if len(evidence.points) * THINNING < PLAUSIBLE[0][0]:
        return None
    masks, robot = within or {}, Pose.at(evidence.robot)
    fits: list[tuple[int, Fit]] = []
    for key, matcher in maps.items():
        so_far = max((fit for _, fit in fits), key=_score, default=None)
        fits += [(key, fit) for fit in matcher.search(evidence, masks.get(key), so_far)]
    if not any(fit.meets(PLAUSIBLE) for _, fit in fits):
        return None
    top_key, top = max(fits, key=lambda found: found[1].score)
    close = [(key, fit) for key, fit in fits if fit.rivals(top)]
    if not (plausible := [(key, fit) for key, fit in close if fit.meets(PLAUSIBLE)]):
        return None
    # One floor may have been saved twice, in parts. The larger part then stands for both.
    key, best = max(plausible, key=lambda found: (maps[found[0]].area, found[1].score))
    for other, rival in close:
        if other == key:
            if _apart(best.transform @ robot, rival.transform @ robot):
                return None
        elif maps[other].distinct or not maps[key].holds(
            maps[other], best.transform @ rival.transform.inverse()
        ):
            return None
    vouched_for = key in masks and best.certain
    return (key, best) if vouched_for or _beyond_chance(evidence, maps[top_key], top) else None


def _beyond_chance(evidence: Evidence, matcher: Matcher, fit: Fit) -> bool:
    """The robot may be where no map reaches, and then the true rival is missing."""
    detail = matcher.judge(evidence.without_longest_walls(PLAIN_WALLS), fit.transform)
    if detail.wall < LEAST_DETAIL:  # every building has bare corners and corridors
        return False
    # The scans' mirror image is in no map, so it shows how well such a place can fit.
    return all(fit.outdoes(decoy) for decoy in matcher.search(evidence.mirrored(), best=fit))


def _score(fit: Fit) -> float:
    return fit.score


def _apart(one: Pose, other: Pose) -> bool:
    return one.distance_to(other.xy) > APART[0] or abs(wrap(one.yaw - other.yaw)) > APART[1]
