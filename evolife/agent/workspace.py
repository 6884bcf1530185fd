"""What the tools share during one task: the services, and what has been shown to the planner."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count

from evolife import jpeg
from evolife.agent import wording
from evolife.agent.describing import in_words
from evolife.agent.drawing import draw_view
from evolife.agent.pictures import WIDTH, Picture, tiled
from evolife.agent.results import Result
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure
from evolife.geometry import Pose, wrap
from evolife.help.service import Help
from evolife.memory.protocol import Memory
from evolife.memory.records import START, Exchange, Place, Thing
from evolife.motion.service import Motion, Move
from evolife.perception.frame import Box
from evolife.perception.service import Perception, View
from evolife.perception.spotting import Sought
from evolife.skills.cards import Card
from evolife.waypoints.candidates import Candidate
from evolife.waypoints.service import Waypoints
from evolife.words import relevance

KEPT_PICTURES = 16
MOST_LISTED = 20
MOST_BOXES = 8


@dataclass(frozen=True)
class Services:
    perception: Perception
    waypoints: Waypoints
    motion: Motion
    help: Help
    memory: Memory


class Workspace:
    def __init__(self, services: Services, config: Config, task: str, cancel: Cancel) -> None:
        self.services, self.config, self.task, self.cancel = services, config, task, cancel
        self.pose = Pose()
        self.driven = 0.0
        self.began = math.inf  # on memory's clock
        self.questions = 0
        self.zones_unplaced = False
        self.dialogue: list[Exchange] = []
        self.asked_at: tuple[Pose, float] | None = None  # with the metres driven by then
        self.sought = ""  # what this stage first asked memory about
        self.presumed = ""  # the first stage's goal, by a plain reading of the task
        self.pictured = Sought()
        self.asked_about: set[str] = set()
        self.candidates: dict[str, Candidate] = {}
        self.skills: dict[str, Card] = {}  # those that apply
        self.views: list[View] = []  # the latest, taken where the robot stands
        self._boxes: dict[int, list[tuple[Thing, Box]]] = {}
        self._pictures: dict[str, Picture] = {}
        self._picture_ids, self._candidate_ids = count(1), count(1)
        self._first_stamp: float | None = None
        self._reported_until = math.inf
        self._recognised = False
        self._goal = ""

    def moved(self, move: Move) -> Move:
        self.pose, self.driven = move.pose, self.driven + move.driven
        if move.status == "cancelled":
            self.cancel.check()
            raise Failure("cancelled", "Nav2 dropped the move, as when another program takes over.")
        return move

    def look_for(self, name: str, picture: bytes = b"") -> Sought:
        if self.config.detector != "owl" or not (name or picture):
            return Sought()
        sought = self.services.perception.look_for(name, picture)
        self._goal = self._goal or sought.name
        if sought.name != self._goal:  # the detector keeps only the latest few
            self.services.perception.look_for(self._goal, b"")
        return sought

    def look_around(self) -> dict[str, View]:
        """Four views, by a full turn. Fewer if something stops the turn."""
        views: dict[str, View] = {}
        for turns, side in enumerate(("front", "left", "back", "right"), 1):
            views[side] = self.services.perception.look()
            # Each turn makes up for the error of the last, so the robot ends up facing as it did.
            angle = wrap(views["front"].frame.pose.yaw + turns * math.pi / 2 - self.pose.yaw)
            if self.moved(self.services.motion.turn(angle, self.cancel)).status != "ok":
                return {"front": self.services.perception.look()}
        return views

    def survey(self, text: str, views: Mapping[str, View]) -> Result:
        """New candidates, and all that was noticed since the last survey. It has no pictures."""
        self.views = list(views.values())
        if len(views) == 1:
            self.pose = self.views[0].frame.pose
        if self._first_stamp is None:
            self._first_stamp = self.views[0].frame.stamp
        in_view = self._identify()
        # Ids are never reused in a task, so an old one cannot lead to a new spot.
        found = self.services.waypoints.candidates(self._first_stamp)
        self.candidates = {f"C{next(self._candidate_ids)}": candidate for candidate in found}

        news = self.services.memory.news(min(self._reported_until, 2**32))
        self._reported_until = news.now
        self.began = min([self.began, news.now, *(thing.seen_at for thing in in_view.values())])
        if news.recognised != self._recognised:
            self._recognised = news.recognised
            text += RECOGNISED if news.recognised else LOST
        if news.zones_unplaced and not self.zones_unplaced:
            text += UNPLACED
        self.zones_unplaced = news.zones_unplaced
        passed = [thing for thing in news.things if thing.id not in in_view]
        things = self.most_relevant([*in_view.values(), *passed])
        places = [place for place in news.places if place.label != START]
        gone = [event for event in news.events if event.thing_id not in in_view]
        changes = [wording.event_line(event, news.now) for event in gone]
        details = self._describe(things, set(in_view), places) + wording.section("Changes", changes)
        if self.asked_at and (since := self.driven - self.asked_at[1]) > 0.5:
            details = wording.progress(self.asked_at[0], self.pose, since) + details
        return Result(
            text,
            details=details,
            pose=self.pose,
            candidates=self.candidates,
            places=places,
            things=things,
            gone=[event.thing_id for event in gone],
            clock=news.now,
            recognised=news.recognised,
        )

    def observe(self, text: str, views: Mapping[str, View] | None = None) -> Result:
        """A survey with a picture of each view. The default is one fresh view ahead."""
        views = views or {"front": self.services.perception.look()}
        result = self.survey(text, views)
        pictures = []
        for side, view in views.items():
            name = self.new_picture_id()
            image = draw_view(
                view.frame, WIDTH, self.candidates, self.boxes(view), f"{name} {side}"
            )
            ids = [(tag.partition(" ")[0], box) for tag, box in self.boxes(view)]
            words = in_words(f"The {side} view", view, ids)
            picture = Picture(name, f"{side} view", image, tiled([view], WIDTH), words)
            pictures.append(self.keep(picture))
        return replace(result, pictures=pictures)

    def boxes(self, view: View) -> list[tuple[str, Box]]:
        """The objects to label in one of the latest views."""
        seen = sorted(self._boxes[view.id], key=lambda pair: self._rank(pair[0]))
        return [(f"O{thing.id} {thing.label}", box) for thing, box in seen[:MOST_BOXES]]

    def most_relevant(self, things: list[Thing]) -> list[Thing]:
        return sorted(things, key=self._rank)[:MOST_LISTED]

    def snapshots(self) -> list[bytes]:
        return [jpeg.encode(view.frame.rgb) for view in self.views]

    def new_picture_id(self) -> str:
        return f"V{next(self._picture_ids)}"

    def keep(self, picture: Picture) -> Picture:
        self._pictures[picture.id] = picture
        if len(self._pictures) > KEPT_PICTURES:
            del self._pictures[next(iter(self._pictures))]
        return picture

    def picture(self, picture_id: str) -> Picture:
        if picture_id not in self._pictures:
            latest = ", ".join(list(self._pictures)[-4:])
            raise Failure("not_found", f"There is no picture {picture_id}. The latest: {latest}.")
        return self._pictures[picture_id]

    def _rank(self, thing: Thing) -> tuple[float, float]:
        return -relevance(thing.label, self.task), thing.body.distance_from(self.pose)

    def _identify(self) -> dict[int, Thing]:
        """Asks memory which objects the latest views show."""
        seen = [(view, s) for view in self.views for s in view.sightings if s.label != "sign"]
        things = self.services.memory.note([sighting for _, sighting in seen]) if seen else []
        self._boxes = {view.id: [] for view in self.views}
        for (view, sighting), thing in zip(seen, things, strict=True):
            self._boxes[view.id].append((thing, sighting.box))
        return {thing.id: thing for thing in things}

    def _describe(self, things: list[Thing], in_view: set[int], places: list[Place]) -> str:
        pose = self.pose
        ways = [wording.candidate_line(name, one, pose) for name, one in self.candidates.items()]
        seen = [wording.thing_line(thing, pose) for thing in things if thing.id in in_view]
        passed = [wording.thing_line(thing, pose) for thing in things if thing.id not in in_view]
        return (
            wording.section("Candidates", ways or ["None: there is no free floor to drive to."])
            + wording.section("Objects in view", seen)
            + wording.section("Objects seen on the way", passed)
            + wording.section("Places just seen", [wording.place_line(p, pose) for p in places])
        )


RECOGNISED = " You have recognised this building, so recall now finds what you saved here before."
UNPLACED = (
    " You are not sure where you are, so you cannot drive where a keep-out zone may lie. Look"
    " around, go to a candidate, or ask where you are and call set_location."
)
LOST = " Your scans no longer match the saved map, so earlier places and objects are not usable."
