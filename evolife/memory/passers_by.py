"""People are no part of a building, so a detector's sighting of one is kept only for a moment."""

from sqlalchemy import bindparam, select

from evolife.memory.records import PERSON
from evolife.memory.schema import FactRow, PlaceRow, ThingRow
from evolife.memory.site import Site

SPOKEN_OF = [
    select(kind.id).filter_by(thing_id=ThingRow.id).exists() for kind in (PlaceRow, FactRow)
]
PASSERS_BY = (
    select(ThingRow)
    .filter_by(site_id=bindparam("site"), label=PERSON)
    .where(ThingRow.detector_confidence < 1, ThingRow.seen_at < bindparam("before"))
    .where(*(~link for link in SPOKEN_OF))
)


def forget(site: Site, before: float) -> None:
    """Those last seen before that time, but none who was named, marked or spoken of."""
    site.session.flush()
    for row in site.run(PASSERS_BY, before=before):
        site.session.delete(row)
