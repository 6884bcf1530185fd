"""A route in a person's words: turns, rough distances, doorways and landmarks."""

import math
import random
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from evolife.geometry import Array, Pose, heading, norm, wrap
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Object, Room

MOST_LEGS = 6
STRAIGHT_ENOUGH = 0.6  # metres that a route may stray from one leg
LANDMARK_SIZE, LANDMARK_RANGE = 0.5, 1.2
# By eighths of a circle.
FIRST_TURNS: tuple[tuple[str, ...], ...] = (
    ("go straight ahead", "keep going forward", "head straight on"),
    ("head ahead and to your {side}", "bear {side}", "go diagonally {side}"),
    ("turn {side}", "go to your {side}", "head off to the {side}"),
    ("turn sharply {side}", "head back and to your {side}", "make a hard {side}"),
    ("turn around", "go the way that is behind you", "turn to face behind you"),
)
LATER_TURNS = (
    ("carry straight on", "keep straight"),
    ("bear {side}", "veer {side}", "go slightly {side}"),
    ("turn {side}", "take a {side}", "go {side}"),
    ("turn sharply {side}", "make a hard {side}"),
    ("double back", "turn around"),
)
STRETCHES = (" for {}", " and go {}", " and keep on for {}")
ROUGHLY = ("about", "roughly", "maybe", "some")
JOINS = (", then ", ". Then ", ". After that, ", ", and then ")
SMALL_NUMBERS = "zero one two three four five six seven eight nine ten".split()


class Phrasing:
    def __init__(self, plan: FloorPlan, rng: random.Random) -> None:
        self._plan, self._rng = plan, rng

    def directions(self, pose: Pose, path: Array, vague: bool = False) -> str:
        """Vague directions are the first turn alone."""
        clauses = list(self._clauses(pose, path, vague))
        text = clauses[0]
        for clause in clauses[1 : 1 if vague else MOST_LEGS]:
            text += self._rng.choice(JOINS) + clause
        ending = ", it's somewhere over there" if vague else ""
        if len(clauses) > MOST_LEGS and not vague:
            ending = ". Ask again from there"
        return f"{text[0].upper()}{text[1:]}{ending}."

    def setting(self, target: Room | Object) -> str:
        """What the target is near, on or in."""
        if isinstance(target, Room):
            return f"The sign by the door says {target.sign}." if target.sign else ""
        where = []
        others = [thing for thing in self._landmarks() if thing.kind != target.kind]
        spot = shapely.Point(target.at)
        if under := [t for t in others if t.footprint.contains(spot) and t.base < target.base]:
            where.append(f"on the {under[0].kind}")
        elif beside := self._nearest(others, target.footprint):
            where.append(f"{self._rng.choice(('next to', 'near', 'by'))} the {beside.kind}")
        if room := self._plan.room_at(np.array(target.at)):
            where.append(f"in {room.spoken}")
        opening = self._rng.choice(("It's", "You'll find it", "You should see it"))
        return f"{opening} {' '.join(where)}." if where else ""

    def _clauses(self, pose: Pose, path: Array, vague: bool) -> Iterator[str]:
        corners = self._corners(path)
        facing, turns = pose.yaw, FIRST_TURNS
        for start, end in pairwise(corners):
            # Each turn is counted from the way that the listener will think they face.
            eighths = round(wrap(heading(end - start) - facing) / (math.pi / 4))
            facing += eighths * math.pi / 4
            clause = self._rng.choice(turns[abs(eighths)])
            clause = clause.format(side="left" if eighths > 0 else "right")
            if not vague:
                clause += self._rng.choice(STRETCHES).format(
                    self._roughly(float(norm(end - start)))
                )
                clause += self._on_the_way(start, end, last=bool((end == corners[-1]).all()))
            turns = LATER_TURNS
            yield clause

    def _corners(self, path: Array) -> Array:
        """Douglas and Peucker's simplification, which also keeps a turn that a wall forces."""
        chord = shapely.LineString(path[[0, -1]])
        strays = shapely.distance(shapely.points(path), chord)
        through_wall = strays.max() > 0.1 and self._plan.walls.intersects(chord)
        if strays.max() < STRAIGHT_ENOUGH and not through_wall:
            return path[[0, -1]]
        turn = strays.argmax()
        return np.vstack([self._corners(path[: turn + 1])[:-1], self._corners(path[turn:])])

    def _roughly(self, metres: float) -> str:
        if metres < 1.5:
            return "a metre or so"
        whole = round(metres) if metres < 10 else 2 * round(metres / 2)
        spelt = SMALL_NUMBERS[whole] if whole <= 10 and self._rng.random() < 0.5 else whole
        return f"{self._rng.choice(ROUGHLY)} {spelt} metres"

    def _on_the_way(self, start: Array, end: Array, last: bool) -> str:
        before, after = self._plan.room_at(start), self._plan.room_at(end)
        if after and before and after.name != before.name:
            return f", {self._rng.choice(('into', 'through to'))} {after.spoken}"
        middle = shapely.LineString([0.75 * start + 0.25 * end, 0.25 * start + 0.75 * end])
        passed = None if last or norm(end - start) < 2 else self._nearest(self._landmarks(), middle)
        return f", past the {passed.kind}" if passed else ""

    def _landmarks(self) -> list[Object]:
        return [thing for thing in self._plan.world.objects if max(thing.size) >= LANDMARK_SIZE]

    def _nearest(self, things: list[Object], shape: shapely.Geometry) -> Object | None:
        gaps = [(thing.footprint.distance(shape), n) for n, thing in enumerate(things)]
        for gap, n in sorted(gaps):
            if gap > LANDMARK_RANGE:
                break
            if not self._plan.walls.intersects(shapely.shortest_line(things[n].footprint, shape)):
                return things[n]
        return None
