"""Deleting entries, with all that hangs from them."""

import re
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.memory.database import Database
from evolife.memory.places import sign_text
from evolife.memory.rules import rules
from evolife.memory.schema import (
    Entry,
    EventRow,
    ExchangeRow,
    FactRow,
    PlaceRow,
    SceneRow,
    SiteRow,
    ThingRow,
    ViewRow,
)
from evolife.memory.site import Site
from evolife.words import relevance, same_name

KINDS: dict[str, Any] = {"P": PlaceRow, "O": ThingRow, "F": FactRow, "S": SceneRow, "E": EventRow}


def parse_handle(handle: str, letters: str) -> tuple[str, int]:
    if not (match := re.fullmatch(rf"([{letters}])([0-9]{{1,9}})", handle.strip().upper())):
        raise Failure("invalid", f"An id is one of the letters {letters} and a number, as in P2.")
    return match[1], int(match[2])


def forget(site: Site, handle: str) -> None:
    letter, key = parse_handle(handle, "POFRSE")
    if letter == "R":
        cited = [event for rule in rules(site) if rule.id == key for event in rule.cites]
        if not cited:
            raise Failure("not_found", f"There is no rule R{key} here. Use recall to list them.")
        _delete(site.session, EventRow, EventRow.id.in_(cited))
        return
    row = site.row(KINDS[letter], key)
    if isinstance(row, PlaceRow):
        _forget_mentions(site, row)
    _delete(site.session, KINDS[letter], KINDS[letter].id == key)


def forget_site(session: Session, site_id: int) -> None:
    for kind in KINDS.values():
        _delete(session, kind, kind.site_id == site_id)
    session.execute(delete(SiteRow).filter_by(id=site_id))


def forget_before(site: Site, time: float, keep_places: bool) -> int:
    """All that was last seen or said before a time. Returns how many entries that was."""
    session, own = site.session, select(PlaceRow.id).filter_by(site_id=site.id)
    for part, made in ((ViewRow, ViewRow.taken_at), (ExchangeRow, ExchangeRow.said_at)):
        session.execute(delete(part).where(made < time, part.place_id.in_(own)))
    kinds = [kind for kind in KINDS.values() if kind is not PlaceRow or not keep_places]
    return sum(_delete(session, k, (k.site_id == site.id) & (k.seen_at < time)) for k in kinds)


def scrub(database: Database) -> None:
    """Takes what was deleted out of the full-text index and the write-ahead log too."""
    with database.raw() as raw:
        for kind in KINDS.values():
            index = f"{kind.__tablename__}_text"
            raw.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        raw.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _forget_mentions(site: Site, place: PlaceRow) -> None:
    """The scenes of a place or of its sign, and the facts and events that are about it."""
    name = sign_text(place)
    views = site.search(SceneRow, "", None, room_id=[place.id])
    views += [
        r for r in site.search(SceneRow, name, None) if relevance(f"sign {name}", r.caption) == 1
    ]
    rows: list[Entry] = [*views]
    for kind in (FactRow, EventRow):
        for label in {name, place.label}:
            rows += [r for r in site.search(kind, label, None) if same_name(r.subject, label)]  # type: ignore[attr-defined]
    for row in set(rows):
        site.session.delete(row)
    site.session.flush()


def _delete(session: Session, kind: Any, condition: Any) -> int:
    keys = select(kind.id).where(condition)
    if kind is PlaceRow:
        for part in (ViewRow, ExchangeRow):
            session.execute(delete(part).where(part.place_id.in_(keys)))
    if kind is ThingRow:
        for owner in (PlaceRow, FactRow):
            session.execute(update(owner).where(owner.thing_id.in_(keys)).values(thing_id=None))
    options = {"synchronize_session": False}
    return session.execute(delete(kind).where(condition), execution_options=options).rowcount  # type: ignore[attr-defined]
