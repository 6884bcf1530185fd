"""What the memory service offers, in one process and over ROS alike."""

from collections.abc import Sequence
from typing import Protocol

from evolife.geometry import Array, Pose
from evolife.memory.records import (
    Event,
    Exchange,
    Fact,
    Place,
    Query,
    Recollection,
    Scene,
    SkillEnding,
    SkillLog,
    SkillVersion,
    Thing,
    Zone,
)
from evolife.perception.objects import Sighting


class Skills(Protocol):
    def skills(self, version: int) -> SkillVersion: ...

    def skill_log(self) -> SkillLog: ...

    def keep_skills(self, cards: str, note: str, after: int) -> int:
        """Adds a version, if `after` is CURRENT or the latest, and returns its number."""

    def note_skill_use(self, name: str, ending: SkillEnding) -> None: ...


class Memory(Skills, Protocol):
    """A write that has returned is on the disk. A handle is a letter and an id, such as P2."""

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

    def keep_scene(
        self, caption: str, objects: Sequence[str], pose: Pose, picture: bytes
    ) -> Scene: ...

    def tell(self, fact: Fact, correction: bool, pose: Pose) -> Fact:
        """The relation "name" renames an object or a place."""

    def record(self, event: Event) -> None: ...

    def mark_missing(self, thing_id: int) -> None: ...

    def forget(self, handle: str) -> None: ...

    def keep_out(self, name: str, outline: Array) -> None:
        """Sets a zone, or lifts it if the outline is empty. No planner has a tool for this."""

    def keep_private(self, name: str, outline: Array) -> None:
        """The same for a private zone. Saved pictures that may show it are deleted."""

    def zones(self) -> list[Zone]: ...

    def somewhere_new(self) -> None:
        """The operator's word that no saved site's zones are in this building."""

    def recall(self, query: Query) -> Recollection:
        """What matches in each store, best first."""

    def news(self, since: float) -> Recollection:
        """The places and objects that were seen since a time, and the objects found gone."""

    def answers(self, subject: str, pose: Pose) -> list[Event]:
        """What people have said near a spot about the way to something, if it still holds."""

    def place(self, place_id: int) -> Place: ...

    def thing(self, thing_id: int) -> Thing:
        """Its certainty is 0 once it has gone missing."""

    def scene(self, scene_id: int) -> Scene: ...

    def picture(self, handle: str) -> bytes:
        """Of a place, an object or a scene, as a JPEG, or nothing if it has none."""

    def you_are_here(self, where: str, at: Sequence[Array]) -> bool:
        """Narrows the search to a site, a place or a point. True if the scans now fit there."""
