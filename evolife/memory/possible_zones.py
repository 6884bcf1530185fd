"""Where keep-out zones may lie, while the robot does not know where it is."""

from collections.abc import Mapping

import numpy as np
import shapely

from evolife.geometry import Array, norm
from evolife.mapping.fit import Fit
from evolife.mapping.hypotheses import hypotheses, shows_more, still_fits
from evolife.mapping.matching import Matcher
from evolife.mapping.scan import Scan
from evolife.memory.recognition import Clues, search_spacing

HORIZON = 6.0  # metres around the robot, which is three of Nav2's legs
SEARCH_EVERY = 0.4  # metres, so at each keyframe of a drive, until no pose has fitted for a horizon
MARGIN = 0.3  # metres: half of the gap between hypotheses, and the error of the robot's pose
TURNING_ROOM = 0.07  # metres beside the robot, which is a little over a mask's cell
NOWHERE = shapely.Polygon()
Outlines = Mapping[int, list[Array]]  # by site, each in its site's frame


class PossibleZones:
    """The union of the zones over every pose, in every saved site, that the scans still allow."""

    def __init__(self, radius: float) -> None:
        self._radius = radius
        self.clear()

    def clear(self) -> None:
        self.area: shapely.Geometry = NOWHERE  # in today's frame
        self.any_fit = False  # the robot may be in a site that has zones
        self._searched: Scan | None = None
        self._spot: Array | None = None
        self._driven = self._searched_at = self._fit_at = 0.0  # metres

    def update(self, clues: Clues, zones: Outlines, robot: Array) -> None:
        self._driven += 0.0 if self._spot is None else float(norm(robot - self._spot))
        self._spot = robot
        if not clues.scans:  # with no wall in sight, it may be anywhere
            self.any_fit = True
            self.area = shapely.Point(robot).buffer(HORIZON) - self._underfoot(robot)
        elif self._search_is_due(clues):
            self._searched, self._searched_at = clues.scans[-1], self._driven
            fits = [(site, fit) for site, fit in _fitting(clues, zones) if site in zones]
            self.any_fit, self._fit_at = bool(fits), self._driven if fits else self._fit_at
            placed = [fit.transform.inverse().apply(o) for site, fit in fits for o in zones[site]]
            self.area = self._forbidden(placed, robot)

    def _search_is_due(self, clues: Clues) -> bool:
        """With no fit it goes on searching, seldom: it may have woken in an unmapped room."""
        moved = self._driven - self._searched_at
        recent = self._driven - self._fit_at < HORIZON
        spacing = SEARCH_EVERY if recent else search_spacing(self._driven)
        if self._searched is None or moved >= spacing:
            return True
        just_arrived = len(clues.scans) == 1  # as after being carried
        return (just_arrived or moved < SEARCH_EVERY) and shows_more(
            clues.scans[-1], self._searched
        )

    def _forbidden(self, outlines: list[Array], robot: Array) -> shapely.Geometry:
        """A zone that the robot may be in, or very near, bars only the way further into it."""
        spot, areas = shapely.Point(robot), []
        room = self._radius + TURNING_ROOM
        for zone in map(shapely.Polygon, outlines):
            gap = zone.exterior.distance(spot)
            if zone.contains(spot):
                areas.append(zone.buffer(-gap - room, quad_segs=2))
            elif gap < HORIZON:
                areas.append(zone.buffer(min(max(gap - room, 0.0), MARGIN), quad_segs=2))
        return shapely.union_all(areas) - self._underfoot(robot) if areas else NOWHERE

    def _underfoot(self, robot: Array) -> shapely.Geometry:
        """Nav2 would refuse even a turn to a footprint that touches its mask."""
        return shapely.Point(robot).buffer(self._radius + TURNING_ROOM)


def _fitting(clues: Clues, zones: Outlines) -> list[tuple[int, Fit]]:
    maps, scans = clues.maps, clues.scans
    found = {
        site: hypotheses(maps[site], scans, _around(maps[site], zones[site])) for site in zones
    }
    if not any(found.values()):
        return []
    for site in maps.keys() - zones.keys():  # one of these may fit far better
        found[site] = hypotheses(maps[site], scans, None)
    best = max((fit for some in found.values() for fit in some), key=lambda fit: fit.score)
    fits = [(site, fit) for site in found for fit in found[site] if still_fits(fit, best)]
    # A person's word chooses among these. Where none of them bears it out, it lifts no zone.
    return [(site, fit) for site, fit in fits if clues.as_said(site, fit.transform)] or fits


def _around(matcher: Matcher, outlines: list[Array]) -> Array:
    mask = np.zeros(matcher.grid.cells.shape, bool)
    for outline in outlines:
        mask[matcher.grid.span(outline, HORIZON)] = True
    return mask
