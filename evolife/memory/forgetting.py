"""Deleting entries, with all that hangs from them."""

import re
from collections.abc import Iterator
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.memory.database import Database
from evolife.memory.places import named, sign_text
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
    ZoneRow,
)
from evolife.memory.site import Condition, Site
from evolife.words import joined, same_name, words

KINDS: dict[str, Any] = {"P": PlaceRow, "O": ThingRow, "F": FactRow, "S": SceneRow, "E": EventRow}
TEXTS = ("caption", "subject", "value", "detail", "outcome")
BATCH = 10_000  # ids in one statement


def parse_handle(handle: str, letters: str) -> tuple[str, int]:
    if not (match := re.fullmatch(rf"([{letters}])([0-9]{{1,9}})", handle.strip().upper())):
        raise Failure("invalid", f"An id is one of the letters {letters} and a number, as in P2.")
    return match[1], int(match[2])


def forget(site: Site, handle: str) -> None:
    letter, key = parse_handle(handle, "POFRSE")
    if letter == "R":
        _forget_rule(site, key)
        return
    row = site.row(KINDS[letter], key)
    doomed = {row, *_hanging_from(site, row)}
    said = [(r.detail, r.outcome) for r in doomed if isinstance(r, EventRow)]
    own = select(PlaceRow.id).filter_by(site_id=site.id)
    for exchange in site.session.scalars(select(ExchangeRow).where(ExchangeRow.place_id.in_(own))):
        if (exchange.question, exchange.answer) in said:
            site.session.execute(delete(ExchangeRow).filter_by(id=exchange.id))
    for kind in KINDS.values():
        keys = [one.id for one in doomed if isinstance(one, kind)]
        for first in range(0, len(keys), BATCH):
            _delete(site.session, kind, kind.id.in_(keys[first : first + BATCH]))


def forget_site(session: Session, site_id: int) -> None:
    for kind in KINDS.values():
        _delete(session, kind, kind.site_id == site_id)
    session.execute(delete(ZoneRow).filter_by(site_id=site_id))
    session.execute(delete(SiteRow).filter_by(id=site_id))


def forget_before(site: Site, time: float, keep_places: bool) -> int:
    """All that was last seen or said before a time. Returns how many entries that was."""
    session, own = site.session, select(PlaceRow.id).filter_by(site_id=site.id)
    for part, made in ((ViewRow, ViewRow.taken_at), (ExchangeRow, ExchangeRow.said_at)):
        session.execute(delete(part).where(made < time, part.place_id.in_(own)))
    old = {kind: (kind.site_id == site.id) & (kind.seen_at < time) for kind in KINDS.values()}
    old[PlaceRow] &= not keep_places
    old[ThingRow] &= ~select(PlaceRow.id).where(PlaceRow.thing_id == ThingRow.id).exists()
    return sum(_delete(session, kind, condition) for kind, condition in old.items())


def scrub(database: Database) -> None:
    """Takes what was deleted out of the full-text index and the write-ahead log too."""
    with database.raw() as raw:
        for kind in KINDS.values():
            index = f"{kind.__tablename__}_text"
            raw.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        busy, *_ = raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise Failure(
            "unavailable",
            f"It is forgotten, but another program is reading {database.path}. A copy stays in "
            "its -wal file until the next forget, or until the robot is shut down.",
        )


def _forget_rule(site: Site, key: int) -> None:
    """With the older corrections that would form it again."""
    meant = {(rule.about, joined(rule.value)) for rule in rules(site) if rule.id == key}
    if not meant:
        raise Failure("not_found", f"There is no rule R{key} here. Use recall to list them.")
    while alike := [rule for rule in rules(site) if (rule.about, joined(rule.value)) in meant]:
        _delete(site.session, EventRow, EventRow.id.in_([e for r in alike for e in r.cites]))


def _hanging_from(site: Site, row: Entry) -> Iterator[Entry]:
    if isinstance(row, PlaceRow):
        yield from site.search(SceneRow, "", None, room_id=[row.id])
        for name in _names(site, row):
            for kind in (SceneRow, FactRow, EventRow):
                yield from (r for r in site.search(kind, name, None) if _mentions(r, name))
        for said in row.dialogue:
            yield from site.rows(EventRow, *_events("dialogue", said.question, said.answer))
    elif isinstance(row, ThingRow):
        scenes = site.search(SceneRow, f"{row.label} {row.detected_as}", None)
        yield from (scene for scene in scenes if row.id in (scene.thing_ids or []))
        yield from site.rows(EventRow, EventRow.thing_id == row.id)
        yield from site.rows(FactRow, FactRow.thing_id == row.id)
        for place in site.rows(PlaceRow, PlaceRow.thing_id == row.id):
            yield from (place, *_hanging_from(site, place))
    elif isinstance(row, FactRow):
        for telling in ("told", "correction"):
            events = site.rows(EventRow, *_events(telling, row.relation, row.value))
            yield from (event for event in events if same_name(event.subject, row.subject))


def _events(kind: str, detail: str, outcome: str) -> tuple[Condition, ...]:
    return EventRow.kind == kind, EventRow.detail == detail, EventRow.outcome == outcome


def _names(site: Site, place: PlaceRow) -> set[str]:
    """Its name, its sign's, and those that it had before, unless another place now has one."""
    names = {place.label, sign_text(place)}
    for renamed in reversed(site.rows(FactRow, FactRow.relation == "name")):
        if any(same_name(renamed.value, name) for name in names):
            names.add(renamed.subject)
    return {name for name in names if name == place.label or not named(site, name)}


def _mentions(row: Entry, name: str) -> bool:
    texts = (getattr(row, field, "") for field in TEXTS)
    phrase = f" {' '.join(words(name))} "
    return any(same_name(text, name) or phrase in f" {' '.join(words(text))} " for text in texts)


def _delete(session: Session, kind: Any, condition: Any) -> int:
    keys = select(kind.id).where(condition)
    if kind is PlaceRow:
        for part in (ViewRow, ExchangeRow):
            session.execute(delete(part).where(part.place_id.in_(keys)))
    if kind is ThingRow:
        session.execute(update(FactRow).where(FactRow.thing_id.in_(keys)).values(thing_id=None))
    options = {"synchronize_session": False}
    return session.execute(delete(kind).where(condition), execution_options=options).rowcount  # type: ignore[attr-defined]
