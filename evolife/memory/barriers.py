"""Doors that would not open, and whatever else has blocked the way, read from the events."""

from dataclasses import dataclass

import numpy as np

from evolife.geometry import Pose
from evolife.mapping.grid import FREE, Grid
from evolife.mapping.scan import Scan
from evolife.memory import events
from evolife.memory.records import Event
from evolife.memory.site import Site

SAME_BARRIER = 1.0
SAME_OCCASION = 3600.0
MOST_DOUBLINGS = 3
MOST_READ = 200
GAP = np.array([[-0.15, -0.15], [0.15, 0.15]])  # must be seen empty for the way to be open


@dataclass
class Barrier:
    pose: Pose  # in the site's frame, with x running through it
    subject: str
    met_at: float
    occasions: int = 0  # since it was last open

    def holds(self, now: float, trusted_for: float) -> bool:
        """One that is found shut again is believed for longer."""
        patience = trusted_for * 2 ** min(self.occasions - 1, MOST_DOUBLINGS)
        return self.occasions > 0 and now < self.met_at + patience


def barriers(site: Site) -> list[Barrier]:
    found: list[Barrier] = []
    for row in events.latest(site, ["blocked", "cleared"], MOST_READ):
        same = (b for b in found if b.pose.distance_to(row.pose.xy) < SAME_BARRIER)
        if (barrier := next(same, None)) is None:
            found.append(barrier := Barrier(row.pose, row.subject, row.seen_at))
        if row.kind == "cleared":
            barrier.occasions = 0
        else:
            barrier.occasions += (
                not barrier.occasions or row.seen_at > barrier.met_at + SAME_OCCASION
            )
            barrier.pose, barrier.met_at = row.pose, row.seen_at
    return found


def standing(site: Site, trusted_for: float, scan: Scan | None = None) -> list[Pose]:
    """Those that routes should avoid, in today's frame. Any that `scan` sees through is cleared."""
    poses = []
    for barrier in barriers(site):
        pose = site.to_map @ barrier.pose
        if barrier.occasions and scan and _seen_open(pose, scan):
            events.record(site, Event("cleared", barrier.subject, "", "", pose))
        elif barrier.holds(site.now, trusted_for):
            poses.append(pose)
    return poses


def _seen_open(pose: Pose, scan: Scan) -> bool:
    if pose.distance_to(scan.origin) > 4.0:  # from further off, beams are too far apart to tell
        return False
    grid = Grid.around(pose.xy + GAP)
    scan.draw(grid)
    return bool((grid.cells == FREE).all())
