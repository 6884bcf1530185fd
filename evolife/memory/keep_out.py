"""The keep-out zones that are in force. Doubt about where the robot is lifts none of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from evolife.geometry import Array
from evolife.mapping.grid import Grid
from evolife.memory import zones
from evolife.memory.database import Database
from evolife.memory.schema import ZoneRow
from evolife.memory.site import Site
from evolife.memory.sites import find_site
from evolife.memory.whereabouts import Whereabouts
from evolife.ports import Sensors


class KeepOut:
    def __init__(
        self,
        database: Database,
        where: Whereabouts,
        sensors: Sensors,
        on_mask: Callable[[Grid], None],
        fixed_site: str,
    ) -> None:
        self._where, self._sensors, self._on_mask = where, sensors, on_mask
        self._recognised: list[Array] = []  # those of the site that was last matched
        self._announced: list[Array] | None = None
        with database.transaction(write=False) as session:
            if fixed_site and (row := find_site(session, fixed_site)):
                site = Site(session, row.id, 0.0)
                on_mask(zones.mask(zones.outlines(site, zones.rows(site))))
            elif not zones.any_keep_out(session):
                on_mask(zones.mask([]))  # Nav2 warns for as long as it has none

    def announce(self, site: Site, drawn: Sequence[ZoneRow]) -> None:
        outlines = zones.outlines(self._ruling(site), drawn)
        if self._where.match or self._where.recognition.fixed:
            self._recognised = outlines
        else:
            outlines = outlines + self._recognised
            if not outlines and self._announced is None:  # a mask from before a restart stands
                return
        if self._announced is None or zones.differ(outlines, self._announced):
            self._announced = outlines
            # Nav2 redraws an area of the mask's size, from its costmap's corner.
            self._on_mask(zones.mask(outlines).grown(self._sensors.map().corners, 0.0))

    @contextmanager
    def site(self, write: bool) -> Iterator[Site]:
        with self._where.site(write) as site:
            yield self._ruling(site)

    def _ruling(self, site: Site) -> Site:
        """With a fixed site Nav2 drives by AMCL's word, whatever we make of the scans."""
        fixed = self._where.recognition.fixed
        return Site(site.session, fixed, site.now) if fixed else site
