"""The site that memory reads and writes now: one that it has recognised, or a provisional one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from sqlalchemy import or_, select

from evolife.geometry import Array, Pose
from evolife.mapping.grid import FREE, Grid
from evolife.mapping.matching import Matcher
from evolife.mapping.scan import Scan
from evolife.memory.anchors import Anchors
from evolife.memory.barriers import barriers
from evolife.memory.database import Database
from evolife.memory.merging import absorb, shift
from evolife.memory.places import sign_text
from evolife.memory.probation import Probation
from evolife.memory.recognition import Match, Recognition
from evolife.memory.rooms import assign_rooms
from evolife.memory.schema import PlaceRow, SiteRow, ThingRow
from evolife.memory.signs import Sign, Signs
from evolife.memory.site import Site
from evolife.memory.sites import add_site, find_site, matcher_of, name_by_date
from evolife.memory.steadiness import Steadiness
from evolife.memory.upkeep import KeptMap
from evolife.perception.objects import Sighting
from evolife.ports import Sensors

DOORWAY = np.array([[-0.2, -0.4], [0.2, -0.4], [0.2, 0.4], [-0.2, 0.4]])
CELLS_A_SAVE = 500_000
OnMatch = Callable[[Grid | None, Pose], None]


class Whereabouts:
    def __init__(
        self,
        database: Database,
        sensors: Sensors,
        clock: Callable[[], float],
        on_match: OnMatch,
        fixed_site: str,
    ) -> None:
        """`on_match` gets the saved map in today's frame, and the pose of the site's frame."""
        self._database, self._sensors, self._clock = database, sensors, clock
        self._on_match, self._woke_at = on_match, clock()
        self.match: Match | None = None
        self._provisional: int | None = None
        self._probation: Probation | None = None
        self._odom_at_first = Pose()
        self._anchors, self._steadiness = Anchors(), Steadiness(clock)
        self._cells_due = 0
        self._kept: KeptMap | None = None  # None while the site's map is simply SLAM's
        self._slam_is_whole = True  # False once the robot has been lost, which SLAM may not know
        self._fixed_site = fixed_site
        self._recognition: Recognition | None = None
        self._signs = None if fixed_site else Signs(self._saved_signs)
        self._disputed: list[Match] = []

    @property
    def recognition(self) -> Recognition:
        """Made on first use, since a fixed site that is new needs today's map."""
        if self._recognition is None:
            self._recognition = Recognition(self._saved_maps, self._fixed_id())
        return self._recognition

    def update(self, scan: Scan, signs: Sequence[Sighting] = ()) -> None:
        self.recognition.update(scan, odom := self._sensors.odom())
        self._steadiness.update(odom, scan.origin)
        if self._signs:
            self._signs.read(signs)
            self._heed(self._signs)
        self.follow()
        if self._probation and self.match and self._signs and self._signs.confirm(self.match):
            self._probation = None
        if self.match is None and self._slam_is_whole:
            self._anchors.add(self._clock(), scan)
        elif not self.recognition.doubtful:
            self._kept = self._kept or KeptMap(Grid.around(scan.origin[None]))
            self._kept.update(scan.moved(self.match.to_site if self.match else Pose()))

    def suggest(self, within: Mapping[int, Array | None]) -> None:
        """A person's word outweighs the signs, which may have been changed."""
        self.recognition.suggest(within)
        if self.recognition.match:
            self._signs = None
        self._disputed = []
        self.follow()

    @contextmanager
    def site(self, write: bool = True) -> Iterator[Site]:
        match = self.match or Match(self._provisional or self._begin_site(), Pose())
        with self._database.transaction(write) as session:
            times = self._woke_at, self._steadiness.since
            yield Site(session, match.site_id, self._clock(), match.to_site, *times)

    def save_map(self, site: Site, robot: Pose, in_passing: bool = False) -> None:
        """In passing a large map is written less often, so that it costs no more a metre."""
        grid = self._kept.grid if self._kept else self._sensors.map()
        self._cells_due += CELLS_A_SAVE
        if not in_passing or self._cells_due >= grid.cells.size:
            self._cells_due = 0
            self._write_map(site, grid)
        assign_rooms(site, grid, (site.to_site @ robot).xy)

    def _write_map(self, site: Site, grid: Grid) -> None:
        row = site.session.get_one(SiteRow, site.id)
        row.seen_at = site.now
        site.session.flush()
        if self._kept is None:
            for correction, since, until in self._anchors.follow(grid):
                if since < self._steadiness.corrected_at:  # what was seen after that lies right
                    until = min(until, self._steadiness.corrected_at)
                shift(site, correction, since, until)
                self._steadiness.shift()
            row.draw(self._anchors.mended(grid))
            site.session.flush()
        elif self._kept.changed:
            row.draw(grid)
            self._kept.changed = False

    def follow(self) -> None:
        """Moves to the site that was just recognised, refitted or lost."""
        match, before = self.recognition.match, self.match
        if match is before:
            return
        if before:
            self._steadiness.shift()
        if before and (match is None or match.found != before.found):
            self._leave()
        if match is None:
            return
        with self._database.transaction() as session:
            site = Site(session, match.site_id, self._clock(), match.to_site)
            kept = self._kept if self.match else self._enter(site)
            assert kept is not None
            grid = _with_doors_open(site, kept.grid)
        self.match, self._kept, self._provisional = match, kept, None
        self._on_match(grid.moved(site.to_map), site.to_map)

    def _heed(self, signs: Signs) -> None:
        while True:
            found = self.recognition.match
            disputed = [one for one in (*self._disputed, found) if one and signs.dispute(one)]
            if disputed == self._disputed:
                return
            self._disputed = disputed
            self.recognition.rule_out({one.site_id for one in disputed})

    def _leave(self) -> None:
        with self.site() as site:
            if self._probation and self.recognition.was_mistaken and not self._fixed_site:
                grid, name = self._sensors.map(), name_by_date(site.now)
                new = Site(site.session, add_site(site.session, name, grid, site.now), site.now)
                self._probation.evict(site, new)
            else:
                self.save_map(site, Pose())
                new, self._probation, self._slam_is_whole = None, None, False
        self.match, self._kept, self._provisional = None, None, new.id if new else None
        self._on_match(None, Pose())

    def _enter(self, site: Site) -> KeptMap:
        row = site.session.get_one(SiteRow, site.id)
        self._probation = self._probation or Probation(site.session)
        self._probation.enter(row)
        kept = KeptMap(row.drawn)
        if self._provisional:
            provisional, transform = Site(site.session, self._provisional, site.now), site.to_site
            if self._fixed_site:  # the robot was wrongly placed on the right map
                transform = self._sensors.odom() @ self._odom_at_first.inverse()
            else:
                self.save_map(provisional, Pose())
                kept.extend(site.session.get_one(SiteRow, provisional.id).grid.moved(transform))
                row.draw(kept.grid)
            absorb(site, provisional, transform)
        return kept

    def _begin_site(self) -> int:
        now, self._odom_at_first = self._clock(), self._sensors.odom()
        grid = self._kept.grid if self._kept else self._sensors.map()
        with self._database.transaction() as session:
            self._probation = Probation(session)
            site_id = add_site(session, name_by_date(now), grid, now)
        self._provisional = site_id
        return site_id

    def _fixed_id(self) -> int | None:
        if not self._fixed_site:
            return None
        with self._database.transaction() as session:
            row = find_site(session, self._fixed_site)
            if row:
                return row.id
            return add_site(session, self._fixed_site, self._sensors.map(), self._clock())

    def _saved_maps(self) -> dict[int, Matcher]:
        with self._database.transaction(write=False) as session:
            rows = session.scalars(select(SiteRow).where(SiteRow.id != self._provisional))
            return {row.id: matcher_of(row) for row in rows}

    def _saved_signs(self, site_id: int) -> list[Sign]:
        with self._database.transaction(write=False) as session:
            rows = Site(session, site_id, 0.0).rows(PlaceRow, PlaceRow.sign_pixels > 0)
            return [(sign_text(row), row.pose.xy) for row in rows]


def _with_doors_open(site: Site, saved: Grid) -> Grid:
    """That a door was shut says little about today. Those that were locked are barred apart."""
    grid = saved.holding(saved.cells.copy())
    for door in site.rows(ThingRow, or_(ThingRow.label == "door", ThingRow.label.like("% door"))):
        grid.cells[grid.span(door.body.outline, 0.1)] = FREE
    for barrier in barriers(site):
        grid.fill(barrier.pose.apply(DOORWAY), FREE)
    return grid
