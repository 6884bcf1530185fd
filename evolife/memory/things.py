"""Objects: matching sightings to them, and noticing when they have gone."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import aliased

from evolife.geometry import Pose
from evolife.memory import events
from evolife.memory.records import Event, Thing
from evolife.memory.schema import FactRow, PlaceRow, ThingRow
from evolife.memory.site import Site, nearby
from evolife.memory.terms import terms
from evolife.perception.frame import Frame
from evolife.perception.objects import CLEAR_SIGHT, Body, is_door, seen_empty
from evolife.perception.service import FRAMES_TO_MISS

HALF_LENGTH = 4.0  # of the longest object that is kept whole
SAME_OCCASION = 3600.0  # two that are seen within this time on one day are two, not one that moved
HALF_LIFE_DAYS = {True: 5, False: 365}  # by whether it is portable
RESTS_WITHIN, SUPPORT_REACH = 0.12, 1.5
PRESENT = ~ThingRow.missing & (ThingRow.sightings >= ThingRow.rivals)  # and not outvoted
PRESENT_NEARBY = nearby(ThingRow, PRESENT)
OF_KINDS = nearby(ThingRow, ThingRow.detected_as.in_(bindparam("labels", expanding=True)))
UPPER = aliased(ThingRow)
LEVEL = UPPER.shape["bottom"].as_float()
SUPPORTS = (
    select(UPPER.id, ThingRow)
    .where(UPPER.id.in_(bindparam("ids", expanding=True)), ThingRow.site_id == UPPER.site_id)
    .where(ThingRow.x.between(UPPER.x - SUPPORT_REACH, UPPER.x + SUPPORT_REACH), PRESENT)
    .where(ThingRow.y.between(UPPER.y - SUPPORT_REACH, UPPER.y + SUPPORT_REACH))
    .where(func.abs(ThingRow.shape["top"].as_float() - LEVEL) < RESTS_WITHIN)
    .where(ThingRow.shape["bottom"].as_float() + RESTS_WITHIN < LEVEL)
    .order_by(ThingRow.id)
)


def as_thing(site: Site, row: ThingRow, certainty: float = 1.0, where: str = "") -> Thing:
    body, confidence = row.body.moved(site.to_map), row.votes.confidence
    return Thing(row.id, row.label, body, row.seen_at, certainty, where, confidence)


def certainty(site: Site, row: ThingRow) -> float:
    return 0.0 if row.missing else site.certainty(row.seen_at, HALF_LIFE_DAYS[row.portable])


def where(site: Site, row: ThingRow) -> str:
    return relations(site, [row])[0]


def relations(site: Site, rows: Sequence[ThingRow]) -> list[str]:
    """What each rests on, and the room that it is in."""
    raised = {row.id: Pose(row.x, row.y) for row in rows if row.shape["bottom"] > RESTS_WITHIN}
    on: dict[int, str] = {}
    for key, under in site.session.execute(SUPPORTS, {"ids": list(raised)}) if raised else []:
        if key not in on and under.body.distance_from(raised[key]) < 0.1:
            on[key] = f"on {under.label}"
    return [", ".join(filter(None, [on.get(row.id), site.in_room(row.room_id)])) for row in rows]


def same_things(rows: Sequence[ThingRow], label: str, body: Body) -> list[ThingRow]:
    return [row for row in rows if row.detected_as == label and row.body.may_be(body)]


def merge(site: Site, old: ThingRow, into: ThingRow) -> None:
    for kind in (PlaceRow, FactRow):
        site.session.execute(update(kind).filter_by(thing_id=old.id).values(thing_id=into.id))
    if old.label != old.detected_as:
        give_name(into, old.label)
    into.count(old.votes.plus(into.votes))
    into.new_since, into.room_id = min(into.new_since, old.new_since), into.room_id or old.room_id
    site.session.delete(old)


def give_name(row: ThingRow, label: str) -> None:
    row.label, row.terms = label, terms([label])


def mark_missing(site: Site, row: ThingRow) -> None:
    if not row.missing:
        at = site.to_map @ Pose(row.x, row.y)
        events.record(site, Event("missing", row.label, where(site, row), "", at, row.id))
        row.missing = True


class Absences:
    """Marks what the robot passes as missing, once several keyframes have shown its spot empty."""

    def __init__(self) -> None:
        self._empty: Counter[int] = Counter()

    def update(self, site: Site, frame: Frame, detected: Collection[int]) -> None:
        for key in detected:
            self._empty.pop(key, None)
        ahead = (site.to_site @ frame.pose @ Pose(CLEAR_SIGHT / 2)).xy
        for row in site.near(PRESENT_NEARBY, ahead, 0.7 * CLEAR_SIGHT):
            if row.id in detected or is_door(row.label):
                continue
            if seen_empty(frame, row.body.moved(site.to_map)):
                self._empty[row.id] += 1
                if self._empty[row.id] == FRAMES_TO_MISS:
                    del self._empty[row.id]
                    mark_missing(site, row)
