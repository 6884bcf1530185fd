"""Retrieval: filter by structure, rank by text, and then look for what means the same."""

import json
import math
from collections.abc import Sequence
from typing import get_args

from sqlalchemy import bindparam, func, select

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory import events, facts, likeness, places, scenes, things
from evolife.memory.meaning import SYNONYM, Meaning
from evolife.memory.records import LOCATIONS, START, Query, Recollection, Store, Thing
from evolife.memory.rules import rules
from evolife.memory.schema import EventRow, FactRow, PlaceRow, SceneRow, SiteRow, ThingRow
from evolife.memory.site import Condition, E, Site
from evolife.words import relevance, same_kind, same_name, without_owner

MOST_RANKED = 200
LONGEST_QUERY, LARGEST_LIMIT = 500, 1000
OUTDATED = 0.3  # what is left of the certainty of a sighting that newer evidence contradicts
NEWS = [
    select(kind).where(kind.site_id == bindparam("site"), kind.seen_at >= bindparam("since"), which)
    for kind, which in (
        (ThingRow, things.PRESENT),
        (PlaceRow, places.USABLE),
        (EventRow, EventRow.kind + "" == "missing"),  # the sum keeps SQLite on the index of times
    )
]
LABELS = [  # each in one value, since a row apiece is slow
    select(func.json_group_array(kind.label.distinct())).filter_by(site_id=bindparam("site"))
    for kind in (PlaceRow, ThingRow)
]


def recall(site: Site, query: Query, robot: Pose, meaning: Meaning | None) -> Recollection:
    return _Retrieval(site, query, robot).run(meaning)


def news(site: Site, since: float) -> Recollection:
    """What has been seen, or found gone, since a time."""
    seen, passed, gone = (site.run(query, since=since) for query in NEWS)
    return Recollection(
        site.now,
        places=[places.as_place(site, row) for row in passed],
        things=[things.as_thing(site, row) for row in seen],
        events=[events.as_event(site, row) for row in gone],
    )


def names(site: Site) -> set[str]:
    found = (site.session.scalar(query, {"site": site.id}) for query in LABELS)
    return {name for listed in found for name in json.loads(listed)} - {START}


def known_elsewhere(site: Site, text: str) -> bool:
    sought = (text, without_owner(text))
    for key in site.session.scalars(select(SiteRow.id).where(SiteRow.id != site.id)).all():
        other = Site(site.session, key, site.now)
        labels = [row.label for row in other.search(PlaceRow, text, 20)]
        labels += [row.label for row in other.search(ThingRow, text, 20)]
        if any(same_name(label, name) for label in labels for name in sought):
            return True
    return False


class _Retrieval:
    def __init__(self, site: Site, query: Query, robot: Pose) -> None:
        if query.store not in get_args(Store):
            raise Failure("invalid", f"The store must be one of: {', '.join(get_args(Store))}.")
        if len(query.text) > LONGEST_QUERY or not 0 < query.limit <= LARGEST_LIMIT:
            limits = f"{LONGEST_QUERY} characters, and from 1 to {LARGEST_LIMIT} results"
            raise Failure("invalid", f"A query may have {limits}.")
        self._site, self._query, self._robot = site, query, (site.to_site @ robot).xy.tolist()
        self._texts = [query.text.strip()]
        self._found: dict[tuple[type, str], list] = {}
        self._rooms = [row.id for row in places.named(site, query.room)] if query.room else []
        if query.room and not self._rooms:
            raise Failure("not_found", "No place here has that name. Leave the room out.")

    def run(self, meaning: Meaning | None) -> Recollection:
        site, limit, meant = self._site, self._query.limit, ""
        spots, objects = self._spatial()
        sought = without_owner(self._texts[0])
        labels = {row.label for row in spots} | {row.label for row in objects}
        if meaning and sought and not any(same_kind(label, sought) for label in labels):
            related = meaning.related(sought, names(site))
            self._texts += [name for _, name in related]
            meant = next((name for cosine, name in related if cosine >= SYNONYM), "")
            spots, objects = self._spatial() if related else (spots, objects)
        told = self._told()
        # The object that a place or a fact is about may go by quite another label.
        for key in [row.thing_id for row in spots[:limit]] + [row.thing_id for row in told[:limit]]:
            row = site.row(ThingRow, key) if key else None
            objects += [row] if row and not row.missing and row not in objects else []
        told = [fact for fact in told if not _overtaken(fact, objects)]
        applying = [rule for text in self._texts for rule in rules(site, text)]
        kinds = events.RECALLED if self._query.store == "events" else events.NOTABLE

        def wanted(store: Store) -> int:
            return limit * (self._query.store in ("all", store))

        views = self._search(SceneRow, wanted("scenes"), room_id=self._rooms)
        cosines = likeness.like(site, self._query.like, self._query.since, self._rooms)
        views = list(dict.fromkeys([*(site.row(SceneRow, key) for key in cosines), *views]))
        happened = self._search(EventRow, wanted("events"), room_id=self._rooms, kind=kinds)
        return Recollection(
            site.now,
            meant=meant,
            places=[places.as_place(site, row) for row in spots[: wanted("places")]],
            things=self._ranked(objects, told, wanted("objects")),
            facts=[facts.as_fact(site, row) for row in told[: wanted("facts")]],
            rules=list({(r.id, r.about): r for r in applying}.values())[: wanted("facts")],
            scenes=[
                scenes.as_scene(site, r, cosines.get(r.id, 0.0)) for r in views[: wanted("scenes")]
            ],
            events=[events.as_event(site, row) for row in happened],
        )

    def _search(
        self, kind: type[E], limit: int, /, *conditions: Condition, **filters: Sequence
    ) -> list[E]:
        found: list[E] = []
        for text in self._texts:
            if len(found) < limit:
                if (kind, text) not in self._found:
                    self._found[kind, text] = self._site.search(
                        kind, text, limit, *conditions, since=self._query.since, **filters
                    )
                found += self._found[kind, text]
        return list(dict.fromkeys(found))[:limit]

    def _spatial(self) -> tuple[list[PlaceRow], list[ThingRow]]:
        most = max(MOST_RANKED, self._query.limit)
        spots = self._search(PlaceRow, most, places.USABLE)
        spots = [row for row in spots if row.id in self._rooms or not self._rooms]
        spots.sort(key=lambda row: (-self._score(row.label), -row.seen_at))
        most *= self._query.store in ("all", "objects", "facts")
        return spots, self._search(ThingRow, most, things.PRESENT, room_id=self._rooms)

    def _told(self) -> list[FactRow]:
        rows = self._search(
            FactRow, MOST_RANKED * (self._query.store in ("all", "objects", "facts"))
        )
        room = self._query.room
        rows = [row for row in rows if not room or same_name(row.value, room)]
        return sorted(rows, key=lambda row: -self._score(row.subject))

    def _score(self, name: str) -> float:
        """Each later text is a name that only resembles the query in meaning."""
        scores = (relevance(name, text) + relevance(text, name) for text in self._texts)
        return max(score * 0.9**n for n, score in enumerate(scores))

    def _ranked(self, rows: Sequence[ThingRow], told: Sequence[FactRow], limit: int) -> list[Thing]:
        """By name, then those that no newer evidence contradicts, and then the nearest."""
        site, whereabouts = self._site, [fact for fact in told if fact.relation in LOCATIONS]
        scores = {label: self._score(label) for label in {row.label for row in rows}}
        appeared = dict.fromkeys(scores, 0.0)
        for row in rows:
            appeared[row.label] = max(appeared[row.label], row.new_since * row.portable)

        def certainty(row: ThingRow) -> float:
            said = [f for f in whereabouts if f.seen_at >= row.seen_at and facts.is_about(f, row)]
            moved = any(relevance(fact.value, things.where(site, row)) < 1 for fact in said)
            moved |= row.portable and row.seen_at < appeared[row.label]
            return things.certainty(site, row) * (OUTDATED if moved else 1)

        certainties = {row.id: certainty(row) for row in rows}

        def rank(row: ThingRow) -> tuple[float, float, float]:
            away = math.dist(self._robot, (row.x, row.y)) if self._texts[0] else -row.seen_at
            return -scores[row.label], -round(certainties[row.id], 1), away

        best = sorted(rows, key=rank)[:limit]
        related = zip(best, things.relations(site, best), strict=True)
        return [things.as_thing(site, row, certainties[row.id], where) for row, where in related]


def _overtaken(fact: FactRow, rows: Sequence[ThingRow]) -> bool:
    """It says where something is that the robot has since seen for itself."""
    seen = (row.seen_at > fact.seen_at and facts.is_about(fact, row) for row in rows)
    return fact.relation in LOCATIONS and any(seen)
