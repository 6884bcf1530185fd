"""What people say about things. A newer statement replaces an older one, and both are events."""

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory import events, places, things
from evolife.memory.records import LOCATIONS, Event, Fact
from evolife.memory.schema import EventRow, FactRow, ThingRow
from evolife.memory.site import Site
from evolife.memory.terms import terms
from evolife.words import same_name, without_owner, words

HEARSAY = 0.9
HALF_LIFE_DAYS = {True: 10, False: 730}  # by whether it says where something is


def as_fact(site: Site, row: FactRow) -> Fact:
    certainty = HEARSAY * site.certainty(row.seen_at, HALF_LIFE_DAYS[row.relation in LOCATIONS])
    said = (row.subject, row.relation, row.value, row.thing_id or 0)
    return Fact(*said, row.id, row.seen_at, certainty)


def tell(site: Site, fact: Fact, correction: bool, pose: Pose) -> FactRow:
    thing = site.row(ThingRow, fact.thing_id) if fact.thing_id else None
    subject = " ".join((fact.subject or (thing.label if thing else "")).split())
    relation, value = " ".join(words(fact.relation)), " ".join(fact.value.split())
    if not (words(subject) and relation and words(value)):
        raise Failure("invalid", "A fact needs a subject, a relation and a value, each in words.")
    if relation == "name":
        _rename(site, subject, thing, value)
    naming_it = (place.thing_id for place in places.named(site, subject))
    thing_id = thing.id if thing else next(filter(None, naming_it), None)
    row = FactRow(subject=subject, relation=relation, value=value, thing_id=thing_id)
    row.terms = terms([subject, value, thing.label if thing else ""], relation)
    for old in rivals(site, row):
        site.session.delete(old)
    site.add(row)
    event = Event(
        "correction" if correction else "told", subject, relation, value, pose, thing_id or 0
    )
    events.record(site, event)
    site.session.flush()
    return row


def rivals(site: Site, row: FactRow) -> list[FactRow]:
    """The other facts that answer the same question."""
    relations = LOCATIONS if row.relation in LOCATIONS else [row.relation]
    answering = FactRow.relation.in_(relations)
    found = site.search(FactRow, row.subject, None, answering)
    if row.thing_id:
        found += site.rows(FactRow, answering, FactRow.thing_id == row.thing_id)
    return [other for other in dict.fromkeys(found) if other is not row and _same(row, other)]


def is_about(fact: FactRow, thing: ThingRow) -> bool:
    if fact.thing_id:
        return fact.thing_id == thing.id
    return same_name(without_owner(fact.subject), thing.label)


def _same(one: FactRow, other: FactRow) -> bool:
    if one.thing_id and other.thing_id:
        return one.thing_id == other.thing_id
    return same_name(without_owner(one.subject), without_owner(other.subject))


def _rename(site: Site, subject: str, thing: ThingRow | None, name: str) -> None:
    if thing:
        things.give_name(thing, name.casefold())
        return
    rows = places.named(site, subject)
    if not rows:
        raise Failure("not_found", "No place has that name. For an object, give its id.")
    if set(places.named(site, name)) - set(rows):
        raise Failure("invalid", f'There is already a place named "{name}" in that site.')
    for row in rows:
        places.give_name(row, name)
    _repoint(site, subject, name)


def _repoint(site: Site, old: str, new: str) -> None:
    """What was said to be in a place is still there under its new name."""
    for fact in site.search(FactRow, old, None, FactRow.relation.in_(LOCATIONS)):
        if same_name(fact.value, old):
            fact.value, fact.terms = new, f"{fact.terms} {terms([new])}"
    for event in site.search(EventRow, old, None, kind=["correction"]):
        if event.detail in LOCATIONS and same_name(event.outcome, old):
            event.outcome, event.terms = new, f"{event.terms} {terms([new])}"
