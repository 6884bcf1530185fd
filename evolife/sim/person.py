"""The simulated person. They know the building, and only their words reach the robot."""

import random
import re
from collections.abc import Sequence

import numpy as np
import shapely
from pydantic import Field

from evolife.geometry import Array, Pose, densify, norm
from evolife.sim.floorplan import FloorPlan
from evolife.sim.phrasing import Phrasing
from evolife.sim.simulator import Simulator
from evolife.sim.world import Object, Point, Target
from evolife.validation import Strict
from evolife.words import relevance, words

ON_ROUTE = 1.0
AT_THE_DOOR = 1.5  # metres, within which the robot can have a door opened


class Manner(Strict):
    """How helpful the person is. The shares are of all questions."""

    confirms: bool = True  # says whether the robot has arrived
    vague: float = Field(default=0.0, ge=0, le=1)
    wrong: float = Field(default=0.0, ge=0, le=1)
    silent: float = Field(default=0.0, ge=0, le=1)


class SimulatedPerson:
    def __init__(self, simulator: Simulator, manner: Manner | None = None, seed: str = "") -> None:
        self._simulator = simulator
        self._manner, self._rng = manner or Manner(), random.Random(seed)
        self._targets: list[Target] = []
        self._route: Array | None = None

    @property
    def _plan(self) -> FloorPlan:
        return self._simulator.plan

    @property
    def _phrasing(self) -> Phrasing:
        return Phrasing(self._plan, self._rng)

    def set_targets(self, names: Sequence[str], route: Sequence[Point] | None = None) -> None:
        """What the task means. With none, they go by what each question mentions."""
        self._route = None if route is None else densify(np.array(route), 0.25)
        self._targets = self._plan.world.targets(names)
        self._simulator.stand_in_the_way(self._targets)

    def ask(self, question: str, timeout: float) -> str | None:
        manner, luck = self._manner, self._rng.random()
        if luck < manner.silent:
            return None
        pose, said = self._simulator.true_pose, words(question)
        if "let me pass" in " ".join(said):
            return "Just a moment."
        if "where i am" in " ".join(said) or "where am i" in " ".join(said):
            room = self._plan.room_at(pose.xy)
            return f"You are in {room.spoken}." if room else "Sorry, I cannot tell you."
        targets = self._targets or self._mentioned(question)
        path = self._way(pose, targets) if targets else None
        opened = self._open_door(pose, path) if {"open", "unlock"} & set(said) else ""
        if opened and "blocked" in said:
            return opened
        if targets and luck < manner.silent + manner.wrong:
            targets, path = self._mistake(pose, targets) or (targets, path)
        if not targets:
            return opened or "Sorry, I don't know where that is."
        if path is None:
            return "Sorry, I don't think that you can get there from here."
        end = shapely.Point(path[-1])
        target = min(targets, key=lambda one: one.footprint.distance(end))
        answer = self._answer(question, pose, path, target, vague=luck > 1 - manner.vague)
        return f"{opened} {answer}".strip()

    def _way(self, pose: Pose, targets: list[Target]) -> Array | None:
        """The rest of the task's reference route if the robot is on it, or else the shortest."""
        if self._route is not None:
            rest = self._route[norm(self._route - pose.xy).argmin() :]
            step = shapely.LineString([pose.xy, rest[0]])
            if step.length < ON_ROUTE and not self._plan.walls.intersects(step):
                return np.vstack([pose.xy, rest])
        return self._plan.shortest_path(pose.xy, targets)

    def _answer(self, question: str, pose: Pose, path: Array, target: Target, vague: bool) -> str:
        confirms = self._manner.confirms
        checking = confirms and bool({"is", "am", "are", "have"} & set(words(question)[:1]))
        if confirms and self._plan.arrived(pose.xy[None], [target])[0]:
            return "Yes, you're there." if checking else "You're there already."
        inside = target.at if isinstance(target, Object) else self._just_inside(path, target)
        directions = self._phrasing.directions(pose, np.vstack([path, inside]), vague)
        setting = "" if vague else self._phrasing.setting(target)
        return " ".join(filter(None, ["No." if checking else "", directions, setting]))

    def _just_inside(self, path: Array, room: Target) -> Array:
        inner = room.footprint.buffer(-0.7)
        line = shapely.shortest_line(
            inner if inner.area else room.footprint, shapely.Point(path[-1])
        )
        return np.array(line.coords[0])

    def _mistake(self, pose: Pose, targets: list[Target]) -> tuple[list[Target], Array] | None:
        """Something else, well away from the target, and the way to it."""
        meant = shapely.union_all([target.footprint for target in targets])
        others = [t for t in self._plan.world.objects if t.footprint.distance(meant) > 3]
        for other in self._rng.sample(others, min(len(others), 5)):
            path = self._plan.shortest_path(pose.xy, [other])
            if path is not None and not self._plan.arrived(pose.xy[None], [other])[0]:
                return [other], path
        return None

    def _mentioned(self, question: str) -> list[Target]:
        world = self._plan.world
        names = {room.name for room in world.rooms} | {room.sign for room in world.rooms}
        names |= {thing.kind for thing in world.objects}
        subject = re.split(r"[?.]| (?:beside|by|in|near|next to|on|under) ", question)[0]
        used = [name for name in sorted(names) if name and relevance(name, subject) == 1]
        return world.named(max(used, key=len)) if used else []

    def _open_door(self, pose: Pose, path: Array | None) -> str:
        """Opens a door that the robot stands at: one on its way, or else the nearest."""
        robot = shapely.Point(pose.xy)
        shut = [way for way in self._plan.doorways if way in self._simulator.shut]
        meant = [way for way in shut if way.leaf.distance(robot) < AT_THE_DOOR]
        route = shapely.LineString(path) if path is not None else shapely.LineString()
        meant.sort(key=lambda way: (not way.leaf.intersects(route), way.leaf.distance(robot)))
        if not meant:
            return ""
        if meant[0].door.locked:
            return "Sorry, that door is locked, and I have no key."
        self._simulator.set_door(meant[0], shut=False)
        return "There, I've opened the door for you."
