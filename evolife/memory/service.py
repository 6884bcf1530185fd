"""The memory service."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from sqlalchemy import select, union
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.mapping.grid import FREE, Grid
from evolife.memory.database import open_database
from evolife.memory.recognition import Match, Recognition
from evolife.memory.records import Exchange, Place, Recollection, Thing
from evolife.memory.schema import PlaceRow, SiteRow, ThingRow
from evolife.memory.store import SiteStore
from evolife.perception.objects import Sighting, is_door
from evolife.perception.service import Keyframe
from evolife.ports import Sensors
from evolife.words import relevance, same_name, without_owner, words

SAVE_MAP_EVERY = 2.0  # metres
INTO_ROOM = 0.9  # a door sign names the spot this far behind it
SHORTEST_SIGN = 0.15  # a shorter piece does not show which way its wall runs
Named = TypeVar("Named", Place, Thing)


class Memory(Protocol):
    def note(self, sightings: Sequence[Sighting]) -> list[Thing]:
        """The object that each sighting is a view of."""

    def remember(
        self,
        label: str,
        description: str,
        pose: Pose,
        views: Sequence[bytes],
        dialogue: Sequence[Exchange],
        thing_id: int,
    ) -> Place: ...

    def record(self, exchange: Exchange, pose: Pose) -> None: ...

    def recall(self, query: str, since: float) -> Recollection:
        """What matches `query`, best first. An empty query matches everything."""

    def place(self, place_id: int) -> Place: ...

    def picture(self, place_id: int) -> bytes:
        """A place's newest view as a JPEG, or nothing if it has none."""

    def thing(self, thing_id: int) -> Thing: ...

    def mark_missing(self, thing_id: int) -> None: ...


class MemoryService:
    """Until the robot recognises a saved site, it reads and writes only a provisional one."""

    def __init__(
        self, path: Path, sensors: Sensors, on_match: Callable[[Grid | None, Pose], None]
    ) -> None:
        """`on_match` gets the saved map in today's frame, and the pose of the site's frame."""
        self._engine = open_database(path)
        self._sensors, self._on_match = sensors, on_match
        self._woke_at = time.time()
        self._provisional: int | None = None
        self._match: Match | None = None
        self._saved_at: Pose | None = None
        self._recognition = Recognition(self._saved_maps)

    def add_keyframe(self, keyframe: Keyframe) -> None:
        self._recognition.update(self._sensors.scan())
        if self._recognition.match is not self._match:
            self._follow(self._recognition.match)
        with self._store() as store:
            store.note([sighting for sighting in keyframe.sightings if sighting.label != "sign"])
            new_place = False
            for sign in keyframe.sightings:
                if sign.text.strip() and (face := sign.body.face)[1] >= SHORTEST_SIGN:
                    pose = face[0] @ Pose(INTO_ROOM)
                    pixels = (sign.box.right - sign.box.left) * (sign.box.bottom - sign.box.top)
                    new_place |= store.read_sign(sign.text, pose, pixels, keyframe.picture)
            moved = self._saved_at.distance_to(keyframe.pose.xy) if self._saved_at else math.inf
            if new_place or moved > SAVE_MAP_EVERY:
                self._save_map(store)
                self._saved_at = keyframe.pose

    def note(self, sightings: Sequence[Sighting]) -> list[Thing]:
        with self._store() as store:
            return store.note(sightings)

    def remember(
        self,
        label: str,
        description: str,
        pose: Pose,
        views: Sequence[bytes],
        dialogue: Sequence[Exchange],
        thing_id: int,
    ) -> Place:
        if not words(label):
            raise Failure("invalid", "A place needs a label with a word in it.")
        with self._store() as store:
            self._save_map(store)
            return store.name_place(label.strip(), description, pose, views, dialogue, thing_id)

    def record(self, exchange: Exchange, pose: Pose) -> None:
        with self._store() as store:
            store.record(exchange, pose)

    def recall(self, query: str, since: float) -> Recollection:
        with self._store() as store:
            places = _ranked(store.places(since), query)
            things = _ranked(store.things(since), query)
            elsewhere = bool(query) and not self._match and self._known_elsewhere(store, query)
            return Recollection(places, things, self._match is not None, elsewhere, store.now)

    def place(self, place_id: int) -> Place:
        with self._store() as store:
            return store.place(place_id)

    def picture(self, place_id: int) -> bytes:
        with self._store() as store:
            return store.picture(place_id)

    def thing(self, thing_id: int) -> Thing:
        with self._store() as store:
            return store.thing(thing_id)

    def mark_missing(self, thing_id: int) -> None:
        with self._store() as store:
            store.mark_missing(thing_id)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[Session]:
        try:
            with Session(self._engine, autoflush=False) as session, session.begin():
                yield session
        except DatabaseError as error:
            raise Failure("unavailable", f"The memory file failed: {error.orig}.") from None

    @contextmanager
    def _store(self) -> Iterator[SiteStore]:
        if self._match:
            site_id, to_site = self._match.site_id, self._match.to_site
        else:
            site_id, to_site = self._provisional or self._begin_site(), Pose()
        with self._transaction() as session:
            yield SiteStore(session, site_id, to_site, time.time(), self._woke_at)

    def _begin_site(self) -> int:
        site = SiteRow(name=time.strftime("Site of %Y-%m-%d %H:%M:%S"), seen_at=time.time())
        site.draw(self._sensors.map())
        with self._transaction() as session:
            session.add(site)
            session.flush()
            site_id = site.id
        self._provisional = site_id
        return site_id

    def _saved_maps(self) -> dict[int, Grid]:
        with self._transaction() as session:
            return {site.id: site.grid for site in session.scalars(select(SiteRow))}

    def _follow(self, match: Match | None) -> None:
        """Moves to the site that was just recognised, refitted or lost."""
        if match is None:
            self._match = None
            self._on_match(None, Pose())
            return
        with self._transaction() as session:
            store = SiteStore(session, match.site_id, match.to_site, time.time())
            if self._provisional:
                store.absorb(self._provisional)
                session.flush()
            doors = [thing for thing in store.things() if is_door(thing.label)]
        self._match, self._provisional = match, None
        to_map = match.to_site.inverse()
        grid = match.saved_map.holding(match.saved_map.cells.copy()).moved(to_map)
        for door in doors:  # shut when it was saved, which says little about today
            grid.cells[grid.span(door.body.outline, 0.1)] = FREE
        self._on_match(grid, to_map)

    def _save_map(self, store: SiteStore) -> None:
        if self._recognition.doubtful:
            return
        today = self._sensors.map().moved(store.to_site)
        site = store.session.get_one(SiteRow, store.site_id)
        site.draw(self._match.saved_map.overlaid(today) if self._match else today)
        site.seen_at = store.now

    def _known_elsewhere(self, store: SiteStore, query: str) -> bool:
        tables = (PlaceRow, ThingRow)
        labels = union(*(select(t.label).where(t.site_id != store.site_id) for t in tables))
        names = (query, without_owner(query))
        found = store.session.scalars(labels)
        return any(same_name(label, name) for label in found for name in names)


def _ranked(records: list[Named], query: str) -> list[Named]:
    """Best match first, and the newest of equals."""

    def score(record: Named) -> float:
        if not query:
            return 1.0
        described = isinstance(record, Place) and relevance(query, record.description) == 1
        return relevance(record.label, query) + relevance(query, record.label) + 0.1 * described

    scored = [(score(record), record.seen_at, record) for record in records]
    return [record for match, _, record in sorted(scored, key=lambda s: s[:2])[::-1] if match]
