"""Reading and writing one site's rows, from today's map frame."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory.records import START, Exchange, Place, Thing
from evolife.memory.schema import ExchangeRow, PlaceRow, SiteRow, ThingRow, ViewRow
from evolife.perception.objects import Body, Sighting
from evolife.words import same_name

SAME_PLACE = 1.5
EARSHOT = 3.0
KEPT_VIEWS = 4


@dataclass(frozen=True)
class SiteStore:
    session: Session
    site_id: int
    to_site: Pose
    now: float
    woke_at: float = 0.0  # views of an object since then add up, and replace older ones

    def places(self, since: float = 0.0) -> list[Place]:
        """All but those that name an object which has gone missing."""
        missing = select(ThingRow.id).where(ThingRow.missing, ThingRow.id == PlaceRow.thing_id)
        rows = self._place_rows(PlaceRow.seen_at >= since, ~missing.exists())
        return [self._as_place(row) for row in rows]

    def things(self, since: float = 0.0) -> list[Thing]:
        rows = self._thing_rows(ThingRow.seen_at >= since, ~ThingRow.missing)
        return [self._as_thing(row) for row in rows]

    def place(self, place_id: int) -> Place:
        return self._as_place(self._place_row(place_id))

    def picture(self, place_id: int) -> bytes:
        views = self._place_row(place_id).views
        return views[-1].jpeg if views else b""

    def thing(self, thing_id: int) -> Thing:
        return self._as_thing(self._thing_row(thing_id))

    def mark_missing(self, thing_id: int) -> None:
        self._thing_row(thing_id).missing = True

    def note(self, sightings: Sequence[Sighting]) -> list[Thing]:
        """Adds each sighting to the object that it is a view of, or else as a new object."""
        known = self._thing_rows(ThingRow.label.in_({sighting.label for sighting in sightings}))
        rows = []
        for sighting in sightings:
            body = sighting.body.moved(self.to_site)
            parts = _same_things(known, sighting.label, body)
            for part in parts:
                if part.seen_at >= self.woke_at and not part.missing:
                    body = part.body.joined(body)
            if not parts:
                parts = [ThingRow(site_id=self.site_id, label=sighting.label)]
                known += parts
                self.session.add_all(parts)
            row, *twins = parts
            for twin in twins:  # two ends of one sofa, until this view joined them
                if twin not in rows:
                    known.remove(twin)
                    self._replace(twin, row)
            row.fill(body)
            row.seen_at, row.missing = self.now, False
            rows.append(row)
        self.session.flush()
        return [self._as_thing(row) for row in rows]

    def name_place(
        self,
        label: str,
        description: str,
        pose: Pose,
        views: Sequence[bytes],
        dialogue: Sequence[Exchange],
        thing_id: int,
    ) -> Place:
        """A name that was given before moves to the new spot. Its dialogue stays with it."""
        thing = self._thing_row(thing_id).id if thing_id else None
        named = self._place_rows(PlaceRow.sign_pixels.is_(None))
        row = next((r for r in named if same_name(r.label, label)), None) or self._new_place()
        row.label, row.description, row.thing_id = label, description, thing
        self._revisit(row, pose, views)
        for exchange in dialogue:
            self._attach(row, exchange)
        self.session.flush()
        return self._as_place(row)

    def read_sign(self, text: str, pose: Pose, pixels: int, view: bytes) -> bool:
        """Saves the place that a sign names, from the best view of it. True if it is new."""
        row = _same_place(self._place_rows(PlaceRow.sign_pixels > 0), text, self.to_site @ pose)
        new = row is None
        row = row or self._new_place()
        if new or pixels > (row.sign_pixels or 0):
            row.label, row.description, row.sign_pixels = text, "Named by its door sign.", pixels
            self._revisit(row, pose, [view])
        row.seen_at = self.now
        return new

    def record(self, exchange: Exchange, pose: Pose) -> None:
        """Binds an exchange to the nearest place, if it was held within earshot of one."""
        here = self.to_site @ pose
        rows = self._place_rows(PlaceRow.label != START)  # that one moves
        near = [row for row in rows if here.distance_to(row.pose.xy) < EARSHOT]
        if near:
            self._attach(min(near, key=lambda row: here.distance_to(row.pose.xy)), exchange)

    def absorb(self, provisional_id: int) -> None:
        """Takes over a site that lies in today's map frame. Of two rows for one thing, today's
        stays, since a planner may hold its id."""
        provisional = SiteStore(self.session, provisional_id, Pose(), self.now)
        old_things, new_things = self._thing_rows(), provisional._thing_rows()
        old_places, new_places = self._place_rows(), provisional._place_rows()
        for thing in new_things:
            thing.site_id = self.site_id
            thing.fill(thing.body.moved(self.to_site))
            for twin in _same_things(old_things, thing.label, thing.body):
                old_things.remove(twin)
                self._replace(twin, thing)
        for place in new_places:
            place.site_id = self.site_id
            place.put(self.to_site @ place.pose)
            named = place.sign_pixels is None
            rivals = [row for row in old_places if (row.sign_pixels is None) == named]
            if old := _same_place(rivals, place.label, None if named else place.pose):
                for exchange in list(old.dialogue):
                    old.dialogue.remove(exchange)
                    place.dialogue.append(exchange)
                old_places.remove(old)
                self.session.delete(old)
        self.session.flush()
        self.session.delete(self.session.get_one(SiteRow, provisional_id))

    def _replace(self, old: ThingRow, new: ThingRow) -> None:
        naming_it = update(PlaceRow).where(PlaceRow.thing_id == old.id)
        self.session.execute(naming_it.values(thing_id=new.id))
        self.session.delete(old)

    def _place_rows(self, *conditions: ColumnElement[bool]) -> list[PlaceRow]:
        query = select(PlaceRow).where(PlaceRow.site_id == self.site_id, *conditions)
        return list(self.session.scalars(query.order_by(PlaceRow.id)))

    def _thing_rows(self, *conditions: ColumnElement[bool]) -> list[ThingRow]:
        query = select(ThingRow).where(ThingRow.site_id == self.site_id, *conditions)
        return list(self.session.scalars(query.order_by(ThingRow.id)))

    def _place_row(self, place_id: int) -> PlaceRow:
        for row in self._place_rows(PlaceRow.id == place_id):
            return row
        raise Failure("not_found", f"There is no place P{place_id} here. Use recall to list them.")

    def _thing_row(self, thing_id: int) -> ThingRow:
        for row in self._thing_rows(ThingRow.id == thing_id):
            return row
        raise Failure("not_found", f"There is no object O{thing_id} here. Use recall to list them.")

    def _new_place(self) -> PlaceRow:
        self.session.add(row := PlaceRow(site_id=self.site_id, views=[], dialogue=[]))
        return row

    def _revisit(self, row: PlaceRow, pose: Pose, views: Sequence[bytes]) -> None:
        row.put(self.to_site @ pose)
        row.seen_at = self.now
        if views:
            for old in row.views:
                self.session.delete(old)
            row.views.extend(ViewRow(jpeg=view) for view in views[-KEPT_VIEWS:])
            self.session.flush()
            self.session.expire(row, ["views"])

    def _attach(self, row: PlaceRow, exchange: Exchange) -> None:
        if exchange not in [Exchange(said.question, said.answer) for said in row.dialogue]:
            question, answer = exchange.question, exchange.answer
            row.dialogue.append(ExchangeRow(question=question, answer=answer, said_at=self.now))

    def _as_place(self, row: PlaceRow) -> Place:
        pose = self.to_site.inverse() @ row.pose
        dialogue = [Exchange(said.question, said.answer) for said in row.dialogue]
        thing_id = row.thing_id or 0
        return Place(row.id, row.label, row.description, pose, row.seen_at, thing_id, dialogue)

    def _as_thing(self, row: ThingRow) -> Thing:
        return Thing(row.id, row.label, row.body.moved(self.to_site.inverse()), row.seen_at)


def _same_things(rows: Sequence[ThingRow], label: str, body: Body) -> list[ThingRow]:
    return [row for row in rows if row.label == label and row.body.touches(body)]


def _same_place(rows: Sequence[PlaceRow], label: str, near: Pose | None) -> PlaceRow | None:
    for row in rows:
        close = near is None or near.distance_to(row.pose.xy) < SAME_PLACE
        if close and same_name(row.label, label):
            return row
    return None
