"""The simulated person. They know the building, and only their words reach the robot."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from evolife.geometry import Array, Pose, heading, norm, wrap
from evolife.sim.floorplan import Doorway
from evolife.sim.simulator import Simulator
from evolife.sim.world import Object, Target
from evolife.words import relevance, words

ARMS_LENGTH = 3.0  # a door this near is the one that the robot means
FIRST_TURNS = {
    0: "Go straight ahead",
    1: "Head slightly {side}",
    2: "Turn {side} and go on",
    3: "Turn sharply {side} and go on",
    4: "Turn around and go on",
}
LATER_TURNS = {
    0: "carry on",
    1: "bear {side}",
    2: "turn {side}",
    3: "turn sharply {side}",
    4: "double back",
}


class SimulatedPerson:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self._plan = simulator, simulator.plan
        self._targets: list[Target] = []

    def set_targets(self, names: Sequence[str]) -> None:
        """What the task means. With none, they go by what each question mentions."""
        self._targets = self._plan.world.targets(names)

    def ask(self, question: str, timeout: float) -> str:
        pose, said = self._simulator.true_pose, words(question)
        targets = self._targets or self._mentioned(question)
        path = self._plan.shortest_path(pose.xy, targets) if targets else None
        opened = self._open_door(pose, path) if {"open", "unlock"} & set(said) else ""
        if opened and "blocked" in said:
            return opened
        if not targets:
            return opened or "Sorry, I don't know where that is."
        if path is None:
            return "Sorry, I don't think that you can get there from here."
        checking = said[0] in ("is", "am", "are", "have")
        if self._plan.arrived(pose.xy[None], targets)[0]:
            return "Yes, you're there." if checking else "You're there already."
        end = shapely.Point(path[-1])
        target = min(targets, key=lambda one: _shape(one).distance(end))
        if isinstance(target, Object):
            path = np.vstack([path, target.at])
        sentences = [
            "No." if checking else "",
            opened,
            _directions(pose, path),
            self._setting(target),
        ]
        return " ".join(filter(None, sentences))

    def _mentioned(self, question: str) -> list[Target]:
        world = self._plan.world
        names = {room.name for room in world.rooms} | {room.sign for room in world.rooms}
        names |= {thing.kind for thing in world.objects}
        used = [name for name in sorted(names) if name and relevance(name, question) == 1]
        return world.named(max(used, key=len)) if used else []

    def _open_door(self, pose: Pose, path: Array | None) -> str:
        """Opens the nearest shut door on the way, or else one that the robot stands at."""
        shut = [way for way in self._plan.doorways if way in self._simulator.shut]
        shut.sort(key=lambda way: pose.distance_to(way.pose.xy))
        route = shapely.LineString(path) if path is not None else shapely.LineString()
        meant: list[Doorway] = [way for way in shut if way.leaf.intersects(route)]
        meant += [way for way in shut if pose.distance_to(way.pose.xy) < ARMS_LENGTH]
        if not meant:
            return ""
        if meant[0].door.locked:
            return "Sorry, that door is locked, and I have no key."
        self._simulator.set_door(meant[0], shut=False)
        return "There, I've opened the door for you."

    def _setting(self, target: Target) -> str:
        if not isinstance(target, Object):
            return f"The sign by the door says {target.sign}." if target.sign else ""
        room = self._plan.room_at(np.array(target.at))
        if room is None:
            return ""
        numbered = any(character.isdigit() for character in room.name)
        return f"It's in {'' if numbered else 'the '}{room.name.lower()}."


def _shape(target: Target) -> shapely.Geometry:
    return target.footprint if isinstance(target, Object) else target.floor


def _directions(pose: Pose, path: Array) -> str:
    """A path as a few turns, each to the nearest eighth of a circle, and rough distances."""
    corners = shapely.get_coordinates(shapely.LineString(path).simplify(0.9))
    facing = pose.yaw
    clauses: list[str] = []
    for leg in np.diff(corners, axis=0):
        eighths = round(wrap(heading(leg) - facing) / (math.pi / 4))
        facing += eighths * math.pi / 4
        turn = (LATER_TURNS if clauses else FIRST_TURNS)[abs(eighths)]
        turn = turn.format(side="left" if eighths > 0 else "right")
        clauses.append(f"{turn} for {_roughly(float(norm(leg)))}")
    return ", then ".join(clauses) + "."


def _roughly(metres: float) -> str:
    if metres < 1.5:
        return "a metre or so"
    return f"about {round(metres) if metres < 10 else 2 * round(metres / 2)} metres"
