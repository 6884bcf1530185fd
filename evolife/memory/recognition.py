"""Which saved site the robot is in, and where, followed scan by scan."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from evolife.geometry import JUMP, Array, Pose, norm
from evolife.mapping.evidence import Evidence
from evolife.mapping.fit import Fit
from evolife.mapping.grid import FREE, OCCUPIED, Grid, dilate
from evolife.mapping.matching import Matcher, locate
from evolife.mapping.scan import Scan

SCANS_KEPT = 24
SEARCH_EVERY = (1.0, 8.0)  # metres: often just after waking, and seldom in a building that is new
CLEARLY_BETTER = 0.02
SUSPECT_CONFLICT, DOUBTFUL_CONFLICT = 0.1, 0.3
STILL_FITS = 0.55  # the share of a scan that lies on walls
LOST_AFTER = 3.0  # metres driven while the scans contradict the saved map
PROBATION = 60.0  # metres after a find, within which losing it means that it was wrong
UPROOTED = 0.25  # the share of two scans in a row that contradict each other


@dataclass(frozen=True)
class Match:
    site_id: int
    to_site: Pose  # from today's map frame
    found: int = 0  # counts the searches that succeeded, and so stays the same through refits


@dataclass(frozen=True, eq=False)
class Clues:
    """All that a robot with no trusted match knows of where it is."""

    scans: list[Scan]  # the oldest first
    maps: Mapping[int, Matcher]
    said: Mapping[int, Array | None]  # the sites that a person has left open, each with a mask

    def as_said(self, site_id: int, to_site: Pose) -> bool:
        if (mask := self.said.get(site_id)) is None:
            return site_id in self.said
        return bool(
            self.maps[site_id].grid.holding(mask).at(to_site.apply(self.scans[-1].origin), False)
        )


def search_spacing(driven: float) -> float:
    soonest, latest = SEARCH_EVERY
    return min(max(driven / 8, soonest), latest)


class Recognition:
    def __init__(self, saved_maps: Callable[[], Mapping[int, Matcher]], fixed: int | None) -> None:
        """`fixed` is a site whose frame is today's map frame, as it is with AMCL."""
        self._saved_maps, self.fixed = saved_maps, fixed
        self._scans: deque[Scan] = deque(maxlen=SCANS_KEPT)
        self._odom, self._finds = Pose(), count(1)
        self.match: Match | None = None
        self._guess: Match | None = None  # a match that is taken up again once the scans fit it
        self._matchers: dict[int, Matcher] = {}
        self._within: dict[int, Array] = {}
        self._ruled_out: set[int] = set()
        self.was_mistaken = False  # about the match that it last gave up
        self._driven = self._since_found = 0.0  # metres
        self._restart()

    @property
    def clues(self) -> Clues:
        """Under a match in doubt, the earlier scans may be from before whatever went wrong."""
        scans = list(self._scans)[-1:] if self.match else list(self._scans)
        return Clues(scans, self.maps, {key: self._within.get(key) for key in self._matchers})

    def update(self, scan: Scan, odom: Pose) -> None:
        """`odom` is the pose of the odometry frame, which SLAM moves when it corrects itself."""
        if not (self._matchers or self._ruled_out) or not scan.hit.any():
            return
        jump, self._odom = odom @ self._odom.inverse(), odom
        last = self._scans[-1].moved(jump) if self._scans else scan
        if jump.shifts(scan.origin) > JUMP:
            self._scans = deque((old.moved(jump) for old in self._scans), SCANS_KEPT)
        step = float(norm(scan.origin - last.origin))
        self._driven, self._since_found = self._driven + step, self._since_found + step
        if self.match:
            self._refit(self.match, scan, last, jump)
        elif self.fixed is None and _contradict(last, scan):
            self._scans.clear()
        self._scans.append(scan)
        if not self.match:
            self._search()

    def suggest(self, within: Mapping[int, Array | None]) -> None:
        """A person's word on where the robot is: some sites, each with a mask or whole."""
        scans = list(self._scans)[-1:] if self.match else list(self._scans)
        self._ruled_out = set()
        self._restart()
        if self.fixed is None:
            self._guess, self._matchers = None, {key: self._matchers[key] for key in within}
        self._within = {key: mask for key, mask in within.items() if mask is not None}
        self._scans.extend(scans)
        if scans:
            self._search()

    def rule_out(self, sites: set[int]) -> None:
        """Searches afresh, in all but these."""
        scans, self._ruled_out = list(self._scans), sites
        self._restart(disproved=bool(self.match and self.match.site_id in sites))
        self._scans.extend(scans)
        if scans and self._matchers:
            self._search()

    def _restart(self, disproved: bool = False) -> None:
        if self.match:
            self.was_mistaken = disproved and self._since_found < PROBATION
        self._guess = self.match if self.fixed is None else Match(self.fixed, Pose())
        self.match, self.doubtful = None, False
        self._matchers = {k: m for k, m in self._saved_maps().items() if k not in self._ruled_out}
        self.maps = self._matchers  # which a person's word does not narrow
        self._within = {}
        self._scans.clear()
        self._driven = self._trusted_at = self._next_search = 0.0
        self._searched_points = 0

    def _search(self) -> None:
        if self._guess and self._guess.site_id in self._matchers and self._holds(self._guess):
            self.match, self._trusted_at = self._guess, self._driven
        if self.match or self.fixed is not None:
            return
        if self._within and self._driven > LOST_AFTER:  # the robot has left the spot that was meant
            self._within = {}
        evidence = Evidence(self._scans)
        # A lidar that covers half a circle learns a lot by turning on the spot.
        seen_more = len(evidence.points) > 1.5 * self._searched_points
        if self._driven < self._next_search and not seen_more:
            return
        self._next_search = self._driven + search_spacing(self._driven)
        self._searched_points = len(evidence.points)
        if found := locate(evidence, self._matchers, self._within):
            self.match = Match(found[0], found[1].transform, next(self._finds))
            self._trusted_at, self._since_found = self._driven, 0.0

    def _holds(self, guess: Match) -> bool:
        fit = self._matchers[guess.site_id].judge(Evidence([self._scans[-1]]), guess.to_site)
        return fit.certain if self.fixed is None else fit.score > 0.5 - DOUBTFUL_CONFLICT

    def _refit(self, match: Match, scan: Scan, last: Scan, jump: Pose) -> None:
        fit = self._best_fit(match, Evidence([scan]), jump)
        self.doubtful = fit.conflict > DOUBTFUL_CONFLICT
        # A lidar that rocks over a sill strikes the floor, but most of its walls still fit.
        misfit = fit.conflict > SUSPECT_CONFLICT and fit.agreement < STILL_FITS
        carried = misfit and _contradict(last, scan)
        if carried or (self.doubtful and self._driven - self._trusted_at > LOST_AFTER):
            self._restart(disproved=not carried)
        elif not self.doubtful:
            self._trusted_at = self._driven
            if fit.transform != match.to_site:
                self.match = replace(match, to_site=fit.transform)

    def _best_fit(self, match: Match, evidence: Evidence, jump: Pose) -> Fit:
        """Two maps of a floor differ by more than a rigid shift, so fit around the robot."""
        matcher = self._matchers[match.site_id]
        fit = matcher.judge(evidence, match.to_site)
        if self.fixed is not None or fit.agreement >= 1 - CLEARLY_BETTER:
            return fit
        guesses = [match.to_site]
        if jump.shifts(evidence.robot) > 0.05:
            guesses.append(match.to_site @ jump.inverse())  # SLAM moved, and the robot did not
        fits = [matcher.judge(evidence, matcher.refine(evidence, guess)) for guess in guesses]
        best = max(fits, key=lambda one: one.score)
        return best if best.agreement > 0.5 and best.score > fit.score + CLEARLY_BETTER else fit


def _contradict(one: Scan, other: Scan) -> bool:
    """Whether each saw floor where the other saw walls. A door or a crowd shows in only one."""

    def seen_through(points: Array, scan: Scan) -> float:
        grid = Grid.around(np.vstack([scan.ends, scan.origin]), 0.2, resolution=0.1)
        scan.draw(grid)
        empty = (grid.cells == FREE) & ~dilate(grid.cells == OCCUPIED, 2)
        return float(grid.holding(empty).at(points, False).mean())

    shares = seen_through(one.points, other), seen_through(other.points, one)
    return sum(shares) > UPROOTED and (min(shares) > 0.05 or max(shares) > 0.6)
