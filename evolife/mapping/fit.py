"""How well some scans lie at one place in a map."""

from dataclasses import dataclass

from evolife.geometry import Pose
from evolife.mapping.evidence import THINNING

# Each row is (least metres of wall, least agreement, most conflict): less wall must fit better.
CERTAIN = ((13.0, 0.8, 0.015), (20.0, 0.85, 0.04), (25.0, 0.6, 0.08))
PLAUSIBLE = ((13.0, 0.8, 0.05), (20.0, 0.6, 0.2))
MISFIT_RATIO = 2.0  # a rival must leave this many times as much unexplained
LEAST_LEAD = 0.1
NOISE = 0.02  # misfit that says nothing
DOORS = 3.5  # metres of door that may have been shut since the map was saved


@dataclass(frozen=True)
class Fit:
    transform: Pose  # from the scans' frame to the map's
    agreement: float  # the share of points that lie on the map's obstacles
    on_floor: float  # the share that lie on its open floor
    through: float  # the share that were seen through its obstacles
    wall: float  # metres of obstacle that agree
    in_gaps: float  # the share that lie on open floor where it is no wider than a doorway

    @property
    def conflict(self) -> float:
        return self.on_floor + self.through

    @property
    def score(self) -> float:
        """Things are put down on a floor more often than walls go."""
        return self.agreement - self.on_floor - 2 * self.through

    @property
    def certain(self) -> bool:
        """Whether it is good enough to confirm a place that something else suggests."""
        return self.meets(CERTAIN)

    def meets(self, rows: tuple[tuple[float, float, float], ...]) -> bool:
        return any(
            self.wall >= w and self.agreement >= a and self.conflict <= c for w, a, c in rows
        )

    def lacks_only_doors(self, best: "Fit") -> bool:
        """With its doors shut, a room can look just like another that has none there."""
        explained = self.agreement + self.in_gaps >= best.agreement + best.in_gaps - NOISE / 2
        return explained and self.on_floor * self.wall < DOORS * self.agreement

    def rivals(self, best: "Fit") -> bool:
        near = self.score > best.score - LEAST_LEAD
        return near or not best.outdoes(self) or self.lacks_only_doors(best)

    def least_for_a_rival(self, points: int) -> float:
        """A pose with a smaller share of so many points on walls is not worth judging."""
        outdone = 1 + NOISE - MISFIT_RATIO * (1 + NOISE - self.score)
        with_doors = self.score - NOISE / 2 - DOORS / (points * THINNING)
        return min(self.score - LEAST_LEAD, outdone, with_doors)

    def outdoes(self, other: "Fit") -> bool:
        """A ratio asks the same of a tidy map and of a cluttered or outdated one."""
        return 1 + NOISE - other.score >= MISFIT_RATIO * (1 + NOISE - self.score)
