"""The memory service."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evolife.config import Config
from evolife.errors import Failure
from evolife.geometry import Array, Pose
from evolife.mapping.grid import Grid
from evolife.mapping.scan import Scan
from evolife.memory import (
    barriers,
    events,
    facts,
    forgetting,
    passers_by,
    places,
    recall,
    scenes,
    things,
    zones,
)
from evolife.memory.database import Database
from evolife.memory.floors import Floors
from evolife.memory.following_veil import FollowingVeil
from evolife.memory.keep_out import KeepOut
from evolife.memory.meaning import load_meaning
from evolife.memory.nav2_mask import Nav2Mask
from evolife.memory.noting import Noting
from evolife.memory.panes import Panes
from evolife.memory.pictures import PictureBudget, drop_showing
from evolife.memory.placement import Placement
from evolife.memory.pointing import meant
from evolife.memory.privacy import Privacy
from evolife.memory.records import (
    BELIEVED,
    PERSON,
    Event,
    Exchange,
    Fact,
    Place,
    Query,
    Recollection,
    Scene,
    Thing,
    Zone,
)
from evolife.memory.schema import PlaceRow, SceneRow, ThingRow, ZoneRow
from evolife.memory.site import Site
from evolife.memory.sites import all_sites
from evolife.memory.skills import SkillStore
from evolife.memory.whereabouts import OnMatch, Whereabouts
from evolife.perception.frame import Frame
from evolife.perception.objects import Sighting
from evolife.perception.service import Keyframe
from evolife.perception.veil import Veil
from evolife.ports import Sensors
from evolife.words import words

SAVE_EVERY_METRES, SAVE_EVERY_SECONDS = 2.0, 10.0


class MemoryService(SkillStore):
    """Until the robot recognises a saved site, it reads and writes only a provisional one."""

    def __init__(
        self,
        config: Config,
        sensors: Sensors,
        on_match: OnMatch,
        on_barriers: Callable[[list[Pose]], None],
        on_zones: Callable[[Grid], None],
        on_glass: Callable[[list[Pose]], None],
        on_veil: Callable[[Veil], None],
        clock: Callable[[], float] = time.time,
        on_nav2_mask: Callable[[Grid], None] | None = None,
        on_floor: Callable[[Grid | None], None] = lambda _: None,
    ) -> None:
        super().__init__(Database(Path(config.memory).expanduser(), "robot"))
        self._sensors, self._on_barriers = sensors, on_barriers
        self._where = Whereabouts(self._database, sensors, clock, on_match, config.site.strip())
        self._pictures = PictureBudget(config.picture_megabytes * 1e6)
        self._noting = Noting()
        self._floors = Floors(config.robot.radius, on_floor)
        self._absences = things.Absences()
        self._barred_for = config.locked_door_hours * 3600
        self._barriers: list[Pose] = []
        self._nav2_mask = Nav2Mask(config.robot.radius, on_nav2_mask)

        def on_mask(mask: Grid) -> None:
            on_zones(mask)
            self._nav2_mask.set_zones(mask)

        self._placement = placement = Placement(self._where, sensors)
        self._zones = KeepOut(self._database, self._where, placement, sensors, on_mask, config)
        self._privacy = Privacy(self._database, self._where, placement, on_veil)
        self._veil = FollowingVeil(lambda: self._privacy.veil, sensors)
        self._panes = Panes(on_glass)
        self._robot = Pose()
        self._saved: Frame | None = None
        self._saved_at = 0.0  # on the calendar
        self._meaning = load_meaning(config.meaning_model)
        if self._meaning:
            with self._database.transaction(write=False) as session:
                for row in all_sites(session):
                    self._meaning.learn(recall.names(Site(session, row.id, 0.0)))

    @property
    def veil(self) -> Veil:
        return self._veil()

    def add_keyframe(self, keyframe: Keyframe) -> None:
        frame, scan, picture = keyframe.frame, self._sensors.scan(), keyframe.picture
        self._robot = frame.pose
        signs = [one for one in keyframe.sightings if one.label == "sign"]
        self._where.update(scan, signs)
        with self._where.site() as site:
            self._placement.update(site, scan, drawn := zones.everywhere(site))
            self._announce_zones_in(site, drawn)
            rows = self._noting.note(site, [s for s in keyframe.sightings if s.label != "sign"])
            detected = {row.id for row in rows}
            rows = [row for row in rows if row.label != PERSON and row.votes.confidence >= BELIEVED]
            self._floors.enter(site, bool(self._where.match), self._where.recognition.was_mistaken)
            if not self._where.recognition.doubtful:
                self._absences.update(site, frame, detected)
                self._panes.update(site, scan, odom := self._sensors.odom())
                self._floors.add(site, keyframe, odom)
                self._nav2_mask.set_unsensed(self._floors.drops_near, self._panes.known, frame.pose)
            new_places = [places.read_sign(site, sign, picture) for sign in signs]
            read = [sign.text for sign in signs if sign.text.strip()]
            kept = bool(picture) and scenes.consider(site, keyframe, rows, read)
            self._pictures.spend(site.session, len(picture) * (kept + len(read)))
            if any(new_places) or self._save_is_due(frame):
                self._where.save_map(site, frame.pose, in_passing=not any(new_places))
                self._floors.save(site)
                passers_by.forget(site, before=self._saved_at)
                self._saved, self._saved_at = frame, site.now
            self._bar(site, scan)

    def note(self, sightings: Sequence[Sighting]) -> list[Thing]:
        with self._where.site() as site:
            return [things.as_thing(site, row) for row in self._noting.note(site, sightings)]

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
        label = " ".join(label.split())
        with self._where.site() as site:
            row = places.remember(site, label, description, pose, views, dialogue, thing_id)
            self._pictures.spend(site.session, sum(map(len, views)))
            self._where.save_map(site, pose)
            return places.as_place(site, row)

    def keep_scene(self, caption: str, objects: Sequence[str], pose: Pose, picture: bytes) -> Scene:
        with self._where.site() as site:
            row = scenes.keep(site, caption, objects, pose, picture)
            self._pictures.spend(site.session, len(picture))
            return scenes.as_scene(site, row)

    def tell(self, fact: Fact, correction: bool, pose: Pose) -> Fact:
        with self._where.site() as site:
            return facts.as_fact(site, facts.tell(site, fact, correction, pose))

    def record(self, event: Event) -> None:
        with self._where.site() as site:
            events.record(site, event)
            if event.kind == "dialogue":
                places.bind(site, Exchange(event.detail, event.outcome), event.pose)
            if event.kind == "action" and self._where.match:
                places.visit(site, event.pose)
            if event.kind == "task":
                self._where.save_map(site, event.pose)
                self._floors.save(site)
            if event.kind == "blocked":
                self._bar(site)

    def mark_missing(self, thing_id: int) -> None:
        with self._where.site() as site:
            things.mark_missing(site, site.row(ThingRow, thing_id))

    def forget(self, handle: str) -> None:
        with self._where.site() as site:
            forgetting.forget(site, handle)
            self._bar(site)
        forgetting.scrub(self._database)

    def keep_out(self, name: str, outline: Array) -> None:
        with self._zones.site(write=True) as site:
            zones.draw(site, name, outline)
        self._announce_zones()

    def keep_private(self, name: str, outline: Array) -> None:
        with self._zones.site(write=True) as site:
            zones.draw(site, name, outline, private=True)
            if len(outline):
                drop_showing(site, site.to_site.apply(outline))
        self._announce_zones()
        forgetting.scrub(self._database)

    def zones(self) -> list[Zone]:
        with self._zones.site(write=False) as site:
            return [zones.as_zone(site, row) for row in zones.rows(site)]

    def somewhere_new(self) -> None:
        self._privacy.somewhere_new = True
        self._zones.somewhere_new()
        self._announce_zones()

    def recall(self, query: Query) -> Recollection:
        with self._where.site(write=False) as site:
            found = recall.recall(site, query, self._robot, self._meaning)
            found = replace(found, zones_unplaced=self._zones.unplaced)
            if self._where.match:
                return replace(found, recognised=True)
            return replace(
                found, elsewhere=bool(query.text) and recall.known_elsewhere(site, query.text)
            )

    def news(self, since: float) -> Recollection:
        with self._where.site(write=False) as site:
            found = replace(recall.news(site, since), zones_unplaced=self._zones.unplaced)
            return replace(found, recognised=self._where.match is not None)

    def answers(self, subject: str, pose: Pose) -> list[Event]:
        with self._where.site(write=False) as site:
            return events.answers(site, subject, pose)

    def place(self, place_id: int) -> Place:
        with self._where.site(write=False) as site:
            return places.as_place(site, site.row(PlaceRow, place_id))

    def thing(self, thing_id: int) -> Thing:
        with self._where.site(write=False) as site:
            row = site.row(ThingRow, thing_id)
            return things.as_thing(site, row, things.certainty(site, row), things.where(site, row))

    def scene(self, scene_id: int) -> Scene:
        with self._where.site(write=False) as site:
            return scenes.as_scene(site, site.row(SceneRow, scene_id))

    def picture(self, handle: str) -> bytes:
        letter, key = forgetting.parse_handle(handle, "POS")
        with self._where.site(write=False) as site:
            if letter == "P":
                return b"".join(view.jpeg for view in site.row(PlaceRow, key).views[-1:])
            if letter == "O":
                return scenes.picture_of(site, scenes.showing(site, site.row(ThingRow, key)))
            return scenes.picture_of(site, [site.row(SceneRow, key)])

    def you_are_here(self, where: str, at: Sequence[Array]) -> bool:
        self._where.update(self._sensors.scan())
        with self._where.site(write=False) as site:
            within = meant(site.session, where, at, None if self._where.match else site.id)
        self._where.suggest(within)
        self._zones.search_afresh()
        self._announce_zones()
        return self._where.match is not None

    def close(self) -> None:
        if self._saved:
            with suppress(Failure), self._where.site() as site:
                passers_by.forget(site, before=math.inf)
        self._database.close()

    def _announce_zones(self) -> None:
        with self._where.site(write=False) as site:
            self._announce_zones_in(site, zones.everywhere(site))

    def _announce_zones_in(self, site: Site, drawn: Sequence[ZoneRow]) -> None:
        self._placement.attach(site, drawn)
        self._zones.announce(site, drawn)
        self._privacy.announce(site, drawn)

    def _save_is_due(self, frame: Frame) -> bool:
        last = self._saved
        far = last is None or last.pose.distance_to(frame.pose.xy) > SAVE_EVERY_METRES
        return far or abs(frame.stamp - (last or frame).stamp) > SAVE_EVERY_SECONDS

    def _bar(self, site: Site, scan: Scan | None = None) -> None:
        site.session.flush()
        poses = barriers.standing(site, self._barred_for, scan)
        if poses != self._barriers:
            self._barriers = poses
            self._on_barriers(poses)
