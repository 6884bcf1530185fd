"""The keep-out zones that are in force. Doubt about where the robot is lifts none of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from evolife.config import Config
from evolife.geometry import Array
from evolife.mapping.grid import Grid
from evolife.memory import zones
from evolife.memory.database import Database
from evolife.memory.placement import Placement
from evolife.memory.possible_zones import NOWHERE, PossibleZones
from evolife.memory.schema import ZoneRow
from evolife.memory.site import Site
from evolife.memory.sites import find_site
from evolife.memory.whereabouts import Whereabouts
from evolife.ports import Sensors


class KeepOut:
    """Gives a mask of the zones, and of all floor where one may lie for all the robot knows."""

    def __init__(
        self,
        database: Database,
        where: Whereabouts,
        placement: Placement,
        sensors: Sensors,
        on_mask: Callable[[Grid], None],
        config: Config,
    ) -> None:
        self._where, self._sensors, self._on_mask = where, sensors, on_mask
        self._placement, self._possible = placement, PossibleZones(config.robot.radius)
        self._searched_for: list[Array] = []
        self._somewhere_new = False  # the operator's word
        self.unplaced = False  # it cannot tell just where some zones are
        fixed_site = config.site.strip()
        self._recognised: list[Array] = []  # those of the site that was last matched
        self._announced: list[Array] | None = None
        self._announced_area = NOWHERE
        with database.transaction(write=False) as session:
            if fixed_site and (row := find_site(session, fixed_site)):
                site = Site(session, row.id, 0.0)
                on_mask(zones.mask(zones.outlines(site, zones.rows(site))))
            elif not zones.any_keep_out(session):
                on_mask(zones.mask([]))  # Nav2 warns for as long as it has none

    def announce(self, site: Site, drawn: Sequence[ZoneRow]) -> None:
        self._somewhere_new &= self._where.match is None
        self._search(drawn)
        elsewhere, possible = self._placement.elsewhere(site, drawn), self._possible.area
        self.unplaced = self._possible.any_fit or bool(elsewhere)
        outlines = zones.outlines(self._ruling(site), drawn) + elsewhere
        if self._where.match or self._where.recognition.fixed:
            self._recognised = outlines
        else:
            outlines = outlines + self._recognised
            if not (outlines or possible or self._somewhere_new) and self._announced is None:
                return  # a mask from before a restart stands
        changed = self._announced is None or zones.differ(outlines, self._announced)
        if changed or possible is not self._announced_area:
            self._announced, self._announced_area = outlines, possible
            # Nav2 redraws an area of the mask's size, from its costmap's corner.
            self._on_mask(zones.mask(outlines, possible).grown(self._sensors.map().corners, 0.0))

    def somewhere_new(self) -> None:
        self._somewhere_new, self._recognised = True, []

    def search_afresh(self) -> None:
        self._possible.clear()

    def _search(self, drawn: Sequence[ZoneRow]) -> None:
        recognition, saved = self._where.recognition, dict[int, list[Array]]()
        if not self._somewhere_new and (recognition.match is None or recognition.doubtful):
            sites = {site for site in recognition.maps if recognition.fixed in (None, site)}
            for row in drawn:
                if row.site_id in sites and not row.private:
                    saved.setdefault(row.site_id, []).append(np.array(row.outline))
        outlines = [outline for some in saved.values() for outline in some]
        if self._placement.jumped or zones.differ(outlines, self._searched_for):
            self._possible.clear()
        self._searched_for = outlines
        if saved:
            self._possible.update(recognition.clues, saved, self._sensors.pose().xy)

    @contextmanager
    def site(self, write: bool) -> Iterator[Site]:
        with self._where.site(write) as site:
            yield self._ruling(site)

    def _ruling(self, site: Site) -> Site:
        """With a fixed site Nav2 drives by AMCL's word, whatever we make of the scans."""
        fixed = self._where.recognition.fixed
        return Site(site.session, fixed, site.now) if fixed else site
