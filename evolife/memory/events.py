"""The event store: actions, outcomes, dialogue and corrections, in order."""

from collections.abc import Sequence
from typing import cast, get_args

from sqlalchemy import bindparam, select

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory.records import Event, EventKind
from evolife.memory.schema import EventRow
from evolife.memory.site import Site
from evolife.memory.terms import terms
from evolife.words import same_name

KINDS = get_args(EventKind)
RECALLED = [kind for kind in KINDS if kind != "glass"]  # panes are for routes alone
NOTABLE = [kind for kind in RECALLED if kind not in ("action", "cleared")]
SAME_SPOT = 2.0  # directions that were given further away are hard to use
MOST_EXAMINED = 100
OF_KIND = select(EventRow).filter_by(site_id=bindparam("site"), kind=bindparam("kind"))
LATEST = OF_KIND.order_by(EventRow.id.desc()).limit(bindparam("limit"))


def as_event(site: Site, row: EventRow) -> Event:
    said = (cast(EventKind, row.kind), row.subject, row.detail, row.outcome)
    return Event(*said, site.to_map @ row.pose, row.thing_id or 0, row.id, row.seen_at)


def record(site: Site, event: Event) -> EventRow:
    if event.kind not in KINDS:
        raise Failure("invalid", f"An event's kind must be one of: {', '.join(KINDS)}.")
    row = EventRow(
        kind=event.kind,
        subject=event.subject,
        detail=event.detail,
        outcome=event.outcome,
        thing_id=event.thing_id or None,
        terms=terms([event.subject], event.kind, event.detail, event.outcome),
    )
    row.put(site.to_site @ event.pose)
    return site.add(row)


def latest(site: Site, kinds: Sequence[EventKind], limit: int) -> list[EventRow]:
    """The oldest first."""
    rows: list[EventRow] = []
    for kind in kinds:  # one at a time, so that each comes straight off the index
        rows += site.run(LATEST, kind=kind, limit=limit)
    return sorted(rows, key=lambda row: row.id)[-limit:]


def answers(site: Site, subject: str, pose: Pose) -> list[Event]:
    """What people said here about the way to something, since it last turned out otherwise."""
    here, found = site.to_site @ pose, []
    kinds = ["dialogue", "task", "missing", "told", "correction"]
    rows = site.search(EventRow, subject, MOST_EXAMINED, kind=kinds)
    for row in sorted(rows, key=lambda row: -row.id):
        if not same_name(row.subject, subject):
            continue
        if row.kind == "dialogue":
            found += [as_event(site, row)] * (here.distance_to(row.pose.xy) < SAME_SPOT)
        elif row.kind != "task" or row.outcome == "gave_up":
            break
    return found
