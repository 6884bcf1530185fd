"""Taking today's entries out of a site again, when the building only looked like it."""

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from evolife.mapping.grid import Grid
from evolife.memory.merging import shift_whole
from evolife.memory.schema import (
    LOCATED,
    EventRow,
    FactRow,
    PlaceRow,
    SceneRow,
    SiteRow,
    ThingRow,
    ZoneRow,
)
from evolife.memory.site import Site

KINDS = (*LOCATED, FactRow, ZoneRow)
LINKS = (
    *((kind, kind.thing_id, ThingRow) for kind in (PlaceRow, FactRow, EventRow)),
    *((kind, kind.room_id, PlaceRow) for kind in (ThingRow, SceneRow, EventRow)),
)


class Probation:
    """Make it before the first entry that may have to be taken out. Ids only ever grow."""

    def __init__(self, session: Session) -> None:
        self._newest = {kind: session.scalar(select(func.max(kind.id))) or 0 for kind in KINDS}
        self._saved: tuple[Grid, float] | None = None

    def enter(self, row: SiteRow) -> None:
        self._saved = row.drawn, row.seen_at

    def evict(self, site: Site, provisional: Site) -> None:
        """Into an empty site, in today's frame. The old site gets its map and its objects back."""
        assert self._saved is not None
        session, row = site.session, site.session.get_one(SiteRow, site.id)
        row.draw(self._saved[0])
        row.seen_at = self._saved[1]
        for kind, newest in self._newest.items():
            todays = update(kind).where(kind.site_id == site.id, kind.id > newest)
            session.execute(todays.values(site_id=provisional.id))
        missed = select(EventRow.thing_id).filter_by(site_id=provisional.id, kind="missing")
        old = update(ThingRow).where(ThingRow.site_id == site.id, ThingRow.id.in_(missed))
        session.execute(old.values(missing=False))
        for kind, link, target in LINKS:
            for own, other in ((site, provisional), (provisional, site)):
                strangers = select(target.id).filter_by(site_id=other.id)
                crossing = update(kind).where(kind.site_id == own.id, link.in_(strangers))
                session.execute(crossing.values({link: None}))
        shift_whole(provisional, site.to_map)
