"""Keeping a new site's zones on its floor while SLAM moves the map under them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evolife.geometry import Array, Pose, norm
from evolife.mapping.evidence import Evidence
from evolife.mapping.grid import FREE, OCCUPIED, Grid, distance_from
from evolife.mapping.jumps import LEAST_JUMP, parts_of
from evolife.mapping.matching import Matcher
from evolife.mapping.scan import Scan
from evolife.memory.anchors import CLEARLY_BETTER, SLIPPED
from evolife.memory.schema import ZoneRow

ROOMY = 0.3  # metres from any wall, for a spot to look from
NEARBY = 3.0  # metres from that spot, within which the robot may map more of its view
BENT = 0.4  # the gain in score that shows a map to have bent; a shift along one wall gives more
MOST_SHIFTS = 32
BESIDE = np.mgrid[-2:3, -2:3].reshape(2, -1).T * 0.05  # offsets within 0.1 m


@dataclass
class ZoneAnchor:
    """The walls around one zone, as a scan that was cast from SLAM's map."""

    scan: Scan
    share: float = 1.0  # of its points that lay on walls when it was last fitted
    shifts: list[Pose] = field(default_factory=list)  # those that the zone may have undergone


class ZoneAnchors:
    """SLAM says how the map moved at the robot, but not at a zone, so its walls are found again."""

    def __init__(self) -> None:
        self._anchors: dict[int, ZoneAnchor] = {}
        self._last_jump: list[Pose] = []  # its parts, and last the whole
        self._map_lags = False

    def shifts(self, zone: ZoneRow) -> list[Pose]:
        """Where else the zone may be, until the map tells."""
        return self._anchors[zone.id].shifts if zone.id in self._anchors else []

    def attach(self, zones: Sequence[ZoneRow], grid: Grid) -> None:
        known, self._anchors = self._anchors, {}
        for zone in zones:
            if anchor := known.get(zone.id) or _anchor_for(zone, grid):
                self._anchors[zone.id] = anchor

    def follow(self, zones: Sequence[ZoneRow], grid: Grid, scan: Scan, jump: Pose | None) -> bool:
        """Moves the zones whose walls have moved. True if there were any."""
        if jump:
            self._last_jump, self._map_lags = parts_of(jump, scan.origin), True
            for anchor in self._anchors.values():
                further = [jump @ shift for shift in anchor.shifts]
                anchor.shifts = [*self._last_jump, *further, *anchor.shifts][:MOST_SHIFTS]
        if self._map_lags:  # SLAM publishes its map seconds after its pose
            as_before = _on_walls(scan.moved(self._last_jump[-1].inverse()), grid)
            self._map_lags = as_before > _on_walls(scan, grid) + CLEARLY_BETTER
        anchored = [zone for zone in zones if zone.id in self._anchors and not self._map_lags]
        moved = [self._follow(zone, grid, scan.origin) for zone in anchored]
        return any(moved)

    def _follow(self, zone: ZoneRow, grid: Grid, robot: Array) -> bool:
        anchor = self._anchors[zone.id]
        slipped = _on_walls(anchor.scan, grid) < anchor.share - SLIPPED
        if slipped or anchor.shifts:
            return _refit(zone, anchor, grid, anchor.shifts or self._last_jump)
        if not anchor.scan.hit.all() and norm(robot - anchor.scan.origin) < NEARBY:
            fuller = Scan.cast(grid, anchor.scan.origin)
            if fuller.hit.mean() > anchor.scan.hit.mean() + SLIPPED:
                self._anchors[zone.id] = ZoneAnchor(fuller)
        return False


def _anchor_for(zone: ZoneRow, grid: Grid) -> ZoneAnchor | None:
    roomy = (grid.cells == FREE) & (distance_from(grid.cells != FREE, grid.resolution) > ROOMY)
    if not roomy.any():
        return None
    ranges = np.where(roomy, grid.ranges_from(np.mean(zone.outline, axis=0)), np.inf)
    row, column = np.unravel_index([ranges.argmin()], ranges.shape)
    scan = Scan.cast(grid, grid.centres(row, column)[0])
    return ZoneAnchor(scan) if scan.hit.any() else None


def _refit(zone: ZoneRow, anchor: ZoneAnchor, grid: Grid, guesses: list[Pose]) -> bool:
    evidence = Evidence([anchor.scan])
    matcher = Matcher(grid.part(grid.span(evidence.points, 2 * NEARBY)))
    unmoved = matcher.judge(evidence, Pose())
    poses = matcher.refine_all(evidence, [Pose(), *guesses])
    fits = [unmoved, *(matcher.judge(evidence, pose) for pose in poses)]
    best = max(fits, key=lambda fit: fit.score)
    chosen = Pose()
    if best.agreement > 0.5:  # or else the map tells nothing, and every shift stays open
        good = [fit for fit in fits if fit.score >= best.score - CLEARLY_BETTER]
        # With no jump it takes more, since a map that is drawn from a wobbling pose wobbles too.
        moved = anchor.shifts or best.score > unmoved.score + BENT
        chosen = best.transform if moved and unmoved not in good else Pose()
        zone.move(chosen)
        anchor.scan = anchor.scan.moved(chosen)
        others = (fit.transform @ chosen.inverse() for fit in good if anchor.shifts)
        anchor.shifts = [one for one in others if one.shifts(anchor.scan.origin) > LEAST_JUMP]
    anchor.share = _on_walls(anchor.scan, grid)
    return chosen != Pose()


def _on_walls(scan: Scan, grid: Grid) -> float:
    beside = scan.points[::4, None] + BESIDE
    walls = grid.at(beside.reshape(-1, 2)).reshape(beside.shape[:2]) == OCCUPIED
    return float(walls.any(axis=1).sum()) / max(len(walls), 1)
