"""Which saved site the robot is in, and where, followed scan by scan."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from evolife.geometry import Pose, norm
from evolife.mapping.grid import Grid
from evolife.mapping.matching import Evidence, Matcher, locate
from evolife.mapping.scan import Scan

SCANS_KEPT = 24
SEARCH_EVERY = (1.0, 8.0)  # metres: often just after waking, and seldom in a building that is new
CLEARLY_BETTER = 0.02
DOUBTFUL_CONFLICT = 0.3
LOST_AFTER = 3.0  # metres driven while the scans contradict the saved map


@dataclass(frozen=True)
class Match:
    site_id: int
    to_site: Pose  # from today's map frame
    saved_map: Grid


class Recognition:
    def __init__(self, saved_maps: Callable[[], Mapping[int, Grid]]) -> None:
        self._saved_maps = saved_maps
        self.match: Match | None = None
        self.doubtful = False
        self._restart()

    def _restart(self) -> None:
        self.match, self.doubtful = None, False
        self._matchers = {site: Matcher(grid) for site, grid in self._saved_maps().items()}
        self._scans: deque[Scan] = deque(maxlen=SCANS_KEPT)
        self._driven = self._trusted_at = self._next_search = 0.0
        self._searched_points = 0

    def update(self, scan: Scan) -> None:
        if not self._matchers or not scan.hit.any():
            return
        if self._scans:
            self._driven += float(norm(scan.origin - self._scans[-1].origin))
        self._scans.append(scan)
        if self.match:
            self._refit(self.match, Evidence([scan]))
        else:
            self._search(Evidence(self._scans))

    def _search(self, evidence: Evidence) -> None:
        # A lidar that covers half a circle learns a lot by turning on the spot.
        seen_more = len(evidence.points) > 1.5 * self._searched_points
        if self._driven < self._next_search and not seen_more:
            return
        soonest, latest = SEARCH_EVERY
        self._next_search = self._driven + min(max(self._driven / 8, soonest), latest)
        self._searched_points = len(evidence.points)
        if found := locate(evidence, self._matchers):
            site_id, fit = found
            self.match = Match(site_id, fit.transform, self._matchers[site_id].grid)
            self._trusted_at = self._driven

    def _refit(self, match: Match, evidence: Evidence) -> None:
        """Two maps of a floor differ by more than a rigid shift, so fit around the robot."""
        matcher = self._matchers[match.site_id]
        fit = matcher.judge(evidence, match.to_site)
        if fit.agreement < 1 - CLEARLY_BETTER:
            refined = matcher.judge(evidence, matcher.refine(evidence, match.to_site))
            if refined.agreement > 0.5 and refined.score > fit.score + CLEARLY_BETTER:
                fit, self.match = refined, replace(match, to_site=refined.transform)
        self.doubtful = fit.conflict > DOUBTFUL_CONFLICT
        if not self.doubtful:
            self._trusted_at = self._driven
        elif self._driven - self._trusted_at > LOST_AFTER:
            self._restart()
