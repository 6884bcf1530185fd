"""The `skills` suite: small buildings in which the same kinds of trouble keep coming back."""

import random
from dataclasses import dataclass, replace
from itertools import count, islice, pairwise
from typing import Literal

import numpy as np
import shapely

from evolife.bench.episodes import Episode
from evolife.bench.suites.households import (
    COLOURS,
    KINDS,
    ROOMS,
    STAND_DEPTH,
    STAND_LENGTH,
    STANDS,
    Household,
    listed,
)
from evolife.bench.suites.lives import CORRECTIONS, MOVES, Day, Life
from evolife.bench.suites.tasks import WORDINGS
from evolife.bench.tasks import Task
from evolife.geometry import Array, length
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Door, Object, Point, Room, Start, World

Company = Literal["helpful", "silent", "nobody"]
TROUBLES = ("door", "aisle", "moved")
COMPANY: tuple[Company, ...] = ("helpful", "helpful", "silent", "nobody")
FIRST_VISITS = 0.4  # the share of tasks with no memory of the building
TASKS_A_BUILDING = 10
THINGS = 5
LEAST_DISTANCE = 5.0
ELBOW_ROOM = 0.45


@dataclass(frozen=True)
class Trial:
    episode: Episode
    company: Company
    yesterday: Life | None  # the tour that the robot remembers


def trials(tasks: int, seed: str) -> list[Trial]:
    buildings = (_Building(f"{seed}-{number}") for number in count())
    drawn = (one.trial(number) for one in buildings for number in range(TASKS_A_BUILDING))
    return list(islice(drawn, tasks))


def told_of(episode: Episode, rng: random.Random) -> Episode:
    """The request comes after a true statement of where one of the small things is."""
    [task], plan = episode.tasks, FloorPlan(episode.world)
    things = [thing for thing in plan.world.objects if thing.base]
    thing = next((one for one in things if [[one.kind]] == task.stages), rng.choice(things))
    room = plan.room_at(np.array(thing.at))
    said = rng.choice(MOVES + CORRECTIONS).format(thing.kind, room and room.spoken)
    return replace(episode, tasks=[replace(task, text=f"{said} {task.text}")])


class _Building:
    """Three rooms on each side of an aisle. Doors between neighbours give a way round."""

    def __init__(self, name: str) -> None:
        self._name, rng = name, random.Random(name)
        widths, self._aisle = [rng.uniform(3.4, 4.2) for _ in range(2)], rng.uniform(1.5, 1.9)
        self._left, self._depth = widths[0], rng.uniform(10.5, 12.5)
        names, kinds = (iter(rng.sample(listed(text), 6)) for text in (ROOMS, STANDS))
        far = sum(widths) + self._aisle
        rooms, stands = [Room(name="Aisle", box=(0, 0, far, self._depth))], {}
        for inner, outer in ((self._left, 0.0), (self._left + self._aisle, far)):
            cuts = [self._depth * (n / 3 + rng.uniform(-0.03, 0.03)) for n in (1, 2)]
            inwards = np.sign(inner - outer)
            for bottom, top in pairwise([0.0, *cuts, self._depth]):
                spots = [(inner, rng.uniform(bottom + 0.9, top - 0.9))]
                if bottom and rng.random() < 0.75:
                    spots.append((inner - inwards * rng.uniform(1.0, 1.8), bottom))
                doors = [Door(at=spot, width=rng.uniform(0.9, 1.1)) for spot in spots]
                room, box = next(names), (min(inner, outer), bottom, max(inner, outer), top)
                rooms.append(Room(name=room, sign=room, box=box, doors=doors))
                at = (outer + inwards * (0.1 + STAND_DEPTH / 2), (bottom + top) / 2)
                size = (STAND_DEPTH, STAND_LENGTH, rng.uniform(0.5, 0.8))
                stands[room] = Object(kind=next(kinds), at=at, size=size)
        self._home = Household(rooms, stands, (0.0, 0.0))
        for kind in rng.sample(listed(KINDS), THINGS):
            self._home.put(f"{rng.choice(COLOURS)} {kind}", rng.choice(list(stands)), rng)
        self._open = FloorPlan(self._home.world(Start(at=(self._middle, 0.8), heading=90)))
        self._yesterday = Life(name, [Day(self._open.world, self._tour(), [])], [])

    @property
    def _middle(self) -> float:
        return self._left + self._aisle / 2

    def trial(self, number: int) -> Trial:
        rng = random.Random(name := f"{self._name}/{number}")
        known, company = rng.random() >= FIRST_VISITS, rng.choice(COMPANY)
        trouble = rng.choice(TROUBLES if known else TROUBLES[:2])
        while True:
            if drawn := self._draw(trouble, company, rng):
                world, target, spoken = drawn
                task, start = (
                    Task(rng.choice(WORDINGS).format(spoken), [[target]]),
                    world.start.pose,
                )
                pose = (start.x, start.y, start.yaw)
                episode = Episode(name, world, pose, None, [task], family=trouble)
                return Trial(episode, company, self._yesterday if known else None)

    def _draw(
        self, trouble: str, company: Company, rng: random.Random
    ) -> tuple[World, str, str] | None:
        """The trouble lies on the way that was best yesterday, and the task can still be done."""
        old = self._home
        home = Household(old.rooms, old.stands, old.lanes, dict(old.things))
        rooms = {room.name: room.spoken for room in home.rooms[1:]}
        things = [*home.things, *(stand.kind for stand in home.stands.values())]
        target = rng.choice(list(home.things) if trouble == "moved" else [*rooms, *things])
        right = self._open.floor.bounds[2]
        start = Start(
            at=(rng.uniform(0, right), rng.uniform(0, self._depth)), heading=rng.uniform(-180, 180)
        )
        way = self._open.shortest_path(start.pose.xy, self._open.world.named(target))
        if way is None or length(way) < LEAST_DISTANCE:
            return None
        if trouble == "moved":
            at = home.things[target].at
            others = [
                room
                for room, stand in home.stands.items()
                if not stand.footprint.contains(shapely.Point(at))
            ]
            home.put(target, rng.choice(others), rng)
        world = home.world(start)
        if trouble == "door" and not _shut_a_door(world, way, company != "helpful", rng):
            return None
        if trouble == "aisle" and not self._park_a_cart(world, way, rng):
            return None
        plan = FloorPlan(world)
        around = shapely.Point(start.at).buffer(ELBOW_ROOM)
        if not plan.open_floor.contains(around) or any(
            w.leaf.intersects(around) for w in plan.doorways
        ):
            return None
        best = plan.shortest_path(start.pose.xy, world.named(target))
        if best is None or length(best) < LEAST_DISTANCE:
            return None
        return world, target, rooms.get(target, f"the {target}")

    def _park_a_cart(self, world: World, way: Array, rng: random.Random) -> bool:
        """Across the whole aisle, and clear of its doors."""
        y = rng.uniform(1, self._depth - 1)
        cart = Object(kind="cart", at=(self._middle, y), size=(self._aisle - 0.3, 0.5, 0.9))
        world.objects.append(cart)
        clear = all(cart.footprint.distance(door.leaf) > 0.5 for door in self._open.doorways)
        return clear and cart.footprint.intersects(shapely.LineString(way))

    def _tour(self) -> list[Point]:
        rooms = sorted(self._home.rooms[1:], key=lambda room: room.doors[0].at[1])
        return [room.footprint.centroid.coords[0] for room in rooms]


def _shut_a_door(world: World, way: Array, locked: bool, rng: random.Random) -> bool:
    """A door that nobody will open counts as locked, so the shortest path goes round it."""
    line = shapely.LineString(way)
    doors = [door for room in world.rooms for door in room.doors]
    passed = [door for door in doors if line.distance(shapely.Point(door.at)) < door.width / 2]
    for door in rng.sample(passed, min(len(passed), 1)):
        door.shut, door.locked = True, locked
    return bool(passed)
