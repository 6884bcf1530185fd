"""The `memory` suite: three days in a household that hold the clues, and then the questions."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import shapely
from scipy.spatial import KDTree

from evolife.bench.episodes import Episode
from evolife.bench.suites.households import COLOURS, KINDS, household, listed
from evolife.bench.suites.tasks import WORDINGS
from evolife.bench.tasks import Task
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Door, Point, Room, Start, World

FAMILIES = ("passive", "dynamic", "failure", "generalisation")
QUESTIONS_A_LIFE = 5  # of each family
LEEWAY = 1.5
DISTANCES = (8.0, 20.0)
TEMPTING = 1.8  # how much further it is by way of the locked door, at least
FILLERS = 3
TRIES = 200
MOVES = ("I moved the {} to {}.", "The {} is now in {}.", "We've put the {} in {}.")
CORRECTIONS = ("No, the {} belongs in {}.", "The {} goes in {}.", "We always keep the {} in {}.")


@dataclass(frozen=True)
class Day:
    world: World
    tour: list[Point]  # where its owner drives the robot first
    tasks: list[Task]


@dataclass(frozen=True)
class Life:
    id: str
    days: list[Day]
    questions: list[Episode]


class _Redraw(Exception):
    """This floor cannot hold the questions."""


def lives(tasks: int, seed: int) -> list[Life]:
    """Enough for so many questions of each family."""
    sizes = [min(QUESTIONS_A_LIFE, tasks - done) for done in range(0, tasks, QUESTIONS_A_LIFE)]
    return [next(_drafts(f"household-{seed}-{n}", size)) for n, size in enumerate(sizes)]


def _drafts(name: str, size: int) -> Iterator[Life]:
    for attempt in count():
        try:
            yield _Author(name, random.Random(f"{name}/{attempt}"), size).life()
        except _Redraw:
            continue


class _Author:
    def __init__(self, name: str, rng: random.Random, size: int) -> None:
        self._name, self._rng, self._size = name, rng, size
        self._home = home = household(rng)
        inner = [room for room in home.rooms if len(room.doors) == 2]
        self._locked = [(room, rng.choice(room.doors)) for room in inner]
        self._open = [r for r in home.rooms[1:] if all(r is not one for one, _ in self._locked)]
        self._kinds = iter(rng.sample(listed(KINDS), 4 * QUESTIONS_A_LIFE))

    def life(self) -> Life:
        home, rng, size = self._home, self._rng, self._size
        passing, moving = ([self._new_thing() for _ in range(size)] for _ in range(2))
        habits = [(next(self._kinds), rng.sample(COLOURS, 4), self._room()) for _ in range(size)]
        for kind, colours, room in habits:  # one has been left lying where it does not belong
            home.put(f"{colours[0]} {kind}", self._room(room).name, rng)
        inside = [self._new_thing(room) for room, _ in self._locked]
        days = [Day(self._world(), self._tour(), [])]

        second = self._move(moving, told=0)
        second += [self._say(CORRECTIONS, f"{c[0]} {kind}", room) for kind, c, room in habits]
        days.append(Day(self._world(), [], rng.sample(second, len(second))))

        third = self._move(moving, told=2 * size // QUESTIONS_A_LIFE)
        third += [self._say(CORRECTIONS, f"{c[1]} {kind}", room) for kind, c, room in habits]
        kind, colours, room = habits[0]  # an exception, which must not spoil the rule
        third.append(self._say(CORRECTIONS, f"{colours[2]} {kind}", self._room(room)))
        rng.shuffle(third)
        for room, door in self._locked:
            door.shut = door.locked = True
            third += [self._errand(self._opposite(door)), self._errand(room)]
        third += [self._errand(room) for room in rng.sample(self._open, FILLERS)]
        days.append(Day(self._world(), [], third))

        novel = [f"{colours[3]} {kind}" for kind, colours, _ in habits]
        for kind, (_, _, room) in zip(novel, habits, strict=True):
            if not home.has_space(room.name):
                raise _Redraw
            home.put(kind, room.name, rng)
        behind = [(home.stands[room.name].kind, door) for room, door in self._locked]
        behind += [(kind, door) for kind, (_, door) in zip(inside, self._locked, strict=True)]
        sought = {"passive": passing, "dynamic": moving, "generalisation": novel}
        asked = {family: [(kind, None) for kind in kinds] for family, kinds in sought.items()}
        questions = self._questions({**asked, "failure": (behind * size)[:size]})
        return Life(self._name, days, questions)

    def _room(self, *others: Room) -> Room:
        rooms = [r for r in self._open if r not in others and self._home.has_space(r.name)]
        return self._rng.choice(rooms)

    def _new_thing(self, room: Room | None = None) -> str:
        kind = f"{self._rng.choice(COLOURS)} {next(self._kinds)}"
        self._home.put(kind, (room or self._room()).name, self._rng)
        return kind

    def _move(self, kinds: list[str], told: int) -> list[Task]:
        """Moves each to another room. The robot is told so, or is sent on an errand there."""
        rooms, said, visited = self._rng.sample(self._open, 4), [], []
        for number, kind in enumerate(kinds):
            at = shapely.Point(self._home.things[kind].at)
            others = [r for r in rooms if not r.footprint.contains(at)]
            if not (others := [r for r in others if self._home.has_space(r.name)]):
                raise _Redraw
            self._home.put(kind, (room := self._rng.choice(others)).name, self._rng)
            if number < told:
                said.append(self._say(MOVES, kind, room))
            elif room not in visited:
                visited.append(room)
        return said + [self._errand(room) for room in visited]

    def _say(self, forms: tuple[str, ...], kind: str, room: Room) -> Task:
        return Task(self._rng.choice(forms).format(kind, room.spoken), [[]])

    def _errand(self, room: Room) -> Task:
        kind = self._home.stands[room.name].kind
        return Task(f"Go to the {kind}.", [[kind]])

    def _opposite(self, door: Door) -> Room:
        """The room that is nearest to a door, from where that door is the way in."""
        return min(self._open, key=lambda room: math.dist(room.doors[0].at, door.at))

    def _spot(self) -> Start:
        width = self._home.rooms[0].footprint.bounds[2]
        at = (self._rng.uniform(0.8, width - 0.8), self._rng.choice(self._home.lanes))
        return Start(at=at, heading=self._rng.uniform(-180, 180))

    def _world(self) -> World:
        return self._home.world(self._spot())

    def _tour(self) -> list[Point]:
        """Once round the ring, and into every room."""
        home, stops = self._home, []
        width = home.rooms[0].footprint.bounds[2]
        for lane, way in zip(home.lanes, (1, -1), strict=True):
            doors = [d.at for r in home.rooms for d in r.doors if abs(d.at[1] - lane) < 1.2]
            ends = [(1.0, lane), (width - 1.0, lane)][::way]
            stops.append(ends[0])
            for x, y in sorted(doors)[::way]:
                stops += [(x, lane), (x, y + math.copysign(1.2, y - lane))]
            stops.append(ends[1])
        return [*stops, stops[0]]

    def _questions(self, asked: dict[str, Sequence[tuple[str, Door | None]]]) -> list[Episode]:
        plan, episodes = FloorPlan(self._world()), []
        for family in FAMILIES:
            for number, (kind, door) in enumerate(asked[family]):
                start = self._fair_start(plan, kind, door).pose
                task = Task(self._rng.choice(WORDINGS).format(f"the {kind}"), [[kind]])
                name, pose = f"{self._name}/{family}/{number}", (start.x, start.y, start.yaw)
                episodes.append(
                    Episode(name, plan.world, pose, None, [task], leeway=LEEWAY, family=family)
                )
        return episodes

    def _fair_start(self, plan: FloorPlan, kind: str, door: Door | None) -> Start:
        """Far enough for a blind search to fail, and with a locked door, for trying it to fail."""
        cells, metres = plan.distances_to(plan.world.named(kind))
        nearest = KDTree(cells)
        for _ in range(TRIES):
            start = self._spot()
            outside = (door.at[0], start.at[1]) if door else start.at
            to_go, from_door = metres[nearest.query([start.at, outside])[1]]
            if door is None and DISTANCES[0] <= to_go <= DISTANCES[1]:
                return start
            its_corridor = door and abs(start.at[1] - door.at[1]) < 1.2
            if its_corridor and math.dist(start.at, outside) + from_door >= TEMPTING * to_go:
                return start
        raise _Redraw
