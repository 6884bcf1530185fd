"""The `skills` suite: small buildings in which the same kinds of trouble keep coming back."""

import math
import random
from dataclasses import astuple, dataclass, replace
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
from evolife.sim.world import Door, Object, Point, Room, Start

Company = Literal["helpful", "silent", "nobody"]
TROUBLES = ("door", "aisle", "moved")
COMPANY: tuple[Company, ...] = ("helpful", "helpful", "silent", "nobody")
FIRST_VISITS = 0.4  # the share of tasks with no memory of the building
SHUT, LOCKED, PARKED = 0.25, 0.3, 0.3  # the chances of any door, of a shut one, and of a cart
CONNECTED = (0.75, 0.3)  # of a door between neighbours, along an aisle and within a ring
TRIES = 20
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
    buildings = (_Building(f"{seed}-{number}", ring=number % 2 == 1) for number in count())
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
    """Two rows of rooms. An aisle runs between them or, where they stand back to back, round."""

    def __init__(self, name: str, ring: bool) -> None:
        self._name, rng = name, random.Random(name)
        left, right, aisle = rng.uniform(3.4, 4.2), rng.uniform(3.4, 4.2), rng.uniform(1.5, 1.9)
        along, each, margin = 4 - ring, rng.uniform(3.6, 4.2), aisle * ring
        self._size = width, depth = left + right + aisle + margin, along * each + 2 * margin
        rows = [(left, 0.0), (left + aisle, width)]  # the walls with the doors, and with the stands
        lanes = [left + aisle / 2]
        if ring:
            rows = [(aisle, aisle + left), (width - aisle, aisle + left)]
            lanes = [aisle / 2, width - aisle / 2]
        names, kinds = (iter(rng.sample(listed(text), 2 * along)) for text in (ROOMS, STANDS))
        rooms, stands = [Room(name="Aisle", box=(0, 0, width, depth))], {}
        for front, back in rows:
            cuts = [margin + n * each + rng.uniform(-0.3, 0.3) for n in range(1, along)]
            out = math.copysign(1, front - back)
            for bottom, top in pairwise([margin, *cuts, depth - margin]):
                spots = [(front, rng.uniform(bottom + 0.9, top - 0.9))]
                if bottom in cuts and rng.random() < CONNECTED[ring]:
                    spots.append((front - out * rng.uniform(1.0, 1.8), bottom))
                doors = [Door(at=spot, width=rng.uniform(0.9, 1.1)) for spot in spots]
                room, box = next(names), (min(front, back), bottom, max(front, back), top)
                rooms.append(Room(name=room, sign=room, box=box, doors=doors))
                at = (back + out * (0.1 + STAND_DEPTH / 2), (bottom + top) / 2)
                size = (STAND_DEPTH, STAND_LENGTH, rng.uniform(0.5, 0.8))
                stands[room] = Object(kind=next(kinds), at=at, size=size)
        self._home = Household(rooms, stands, (0.0, 0.0))
        for kind in rng.sample(listed(KINDS), THINGS):
            self._home.put(f"{rng.choice(COLOURS)} {kind}", rng.choice(list(stands)), rng)
        self._open = FloorPlan(self._home.world(Start(at=(lanes[0], 0.8), heading=90)))
        self._carts = _carts(
            self._open, lanes, np.arange(margin + 0.5, depth - margin, 0.25), aisle
        )
        self._yesterday = Life(name, [Day(self._open.world, _tour(rooms[1:], ring), [])], [])

    def trial(self, number: int) -> Trial:
        rng = random.Random(name := f"{self._name}/{number}")
        known, company = rng.random() >= FIRST_VISITS, rng.choice(COMPANY)
        troubles = (rng.choice(TROUBLES if known else TROUBLES[:2]) for _ in count())
        drawn = (self._draw(name, one, company, rng) for one in troubles for _ in range(TRIES))
        return Trial(next(filter(None, drawn)), company, self._yesterday if known else None)

    def _draw(
        self, name: str, trouble: str, company: Company, rng: random.Random
    ) -> Episode | None:
        """One trouble lies on yesterday's best way, and others anywhere. The task can be done."""
        home = replace(self._home, things=dict(self._home.things))
        rooms = {room.name: room.spoken for room in home.rooms[1:]}
        things = [*home.things, *(stand.kind for stand in home.stands.values())]
        target = rng.choice(list(home.things) if trouble == "moved" else [*rooms, *things])
        start = self._spot(rng)
        way = self._open.shortest_path(start.pose.xy, self._open.world.named(target))
        if way is None or length(way) < LEAST_DISTANCE:
            return None
        if trouble == "moved":
            old = self._open.room_at(np.array(home.things[target].at))
            home.put(target, rng.choice([room for room in rooms if old and room != old.name]), rng)
        world, line = home.world(start), shapely.LineString(way)

        doors = [door for room in world.rooms for door in room.doors]
        passed = [door for door in doors if line.distance(shapely.Point(door.at)) < door.width / 2]
        spots = [cart for cart in self._carts if cart.footprint.intersects(line)]
        if not {"door": passed, "aisle": spots}.get(trouble, True):
            return None
        shut = [door for door in doors if rng.random() < SHUT]
        for door in shut + rng.sample(passed, trouble == "door"):
            # One that nobody will open counts as locked, so the shortest path goes round it.
            door.shut, door.locked = True, company != "helpful" or rng.random() < LOCKED
        if trouble == "aisle" or rng.random() < PARKED:
            world.objects.append(rng.choice(spots if trouble == "aisle" else self._carts))

        plan = FloorPlan(world)
        if not plan.open_floor.contains(shapely.Point(start.at).buffer(ELBOW_ROOM)):
            return None
        best = plan.shortest_path(start.pose.xy, world.named(target))
        if best is None or length(best) < LEAST_DISTANCE:
            return None
        task = Task(rng.choice(WORDINGS).format(rooms.get(target, f"the {target}")), [[target]])
        return Episode(name, world, astuple(start.pose), None, [task], family=trouble)

    def _spot(self, rng: random.Random) -> Start:
        while True:
            at = (rng.uniform(0, self._size[0]), rng.uniform(0, self._size[1]))
            around = shapely.Point(at).buffer(ELBOW_ROOM)
            in_a_door = any(door.leaf.intersects(around) for door in self._open.doorways)
            if self._open.open_floor.contains(around) and not in_a_door:
                return Start(at=at, heading=rng.uniform(-180, 180))


def _carts(plan: FloorPlan, lanes: list[float], along: Array, aisle: float) -> list[Object]:
    """Wherever one can stand across a whole aisle, and clear of its doors."""
    size, doors = (aisle - 0.3, 0.5, 0.9), [door.leaf for door in plan.doorways]
    carts = [Object(kind="cart", at=(x, y), size=size) for x in lanes for y in along.tolist()]
    return [cart for cart in carts if shapely.distance(cart.footprint, doors).min() > 0.3]


def _tour(rooms: list[Room], ring: bool) -> list[Point]:
    """Into every room, and once round a ring."""
    one, other = rooms[: len(rooms) // 2], rooms[len(rooms) // 2 :]
    order = [*one, *other[::-1], one[0]] if ring else sorted(rooms, key=lambda r: r.doors[0].at[1])
    return [room.footprint.centroid.coords[0] for room in order]
