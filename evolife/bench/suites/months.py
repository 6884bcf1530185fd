"""The `soak` suite: weeks of errands in three households that change every night."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from evolife.bench.suites.households import COLOURS, KINDS, household, listed
from evolife.bench.suites.tasks import WORDINGS
from evolife.bench.tasks import Task
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Object, Start, World

BUILDINGS = 3
THINGS, MOVED = 20, 1  # small things in each, and how many of them change room in a night
CARTS, CART = 2, (0.9, 0.5, 1.0)
VISIT_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Visit:
    day: int  # from 0
    building: int
    world: World
    tasks: list[Task]


def visits(days: int, tasks: int, seed: int) -> Iterator[Visit]:
    """Each building once a day, with the tasks spread evenly."""
    homes = [_Home(random.Random(f"soak-{seed}-{number}")) for number in range(BUILDINGS)]
    total = days * BUILDINGS
    for number in range(total):
        day, building = divmod(number, BUILDINGS)
        world = homes[building].next_morning()
        count = tasks * (number + 1) // total - tasks * number // total
        yield Visit(day, building, world, homes[building].errands(count))


class _Home:
    def __init__(self, rng: random.Random) -> None:
        self._rng, self._home = rng, household(rng)
        self._rooms = self._home.rooms[1:]
        for kind in rng.sample(listed(KINDS), THINGS):
            self._put(f"{rng.choice(COLOURS)} {kind}")

    def next_morning(self) -> World:
        """Things have moved, carts stand in new spots, and another door is shut."""
        rng, home = self._rng, self._home
        for kind in rng.sample(list(home.things), MOVED):
            self._put(kind)
        doors = [door for room in self._rooms for door in room.doors]
        shut = rng.choice(doors)
        for door in doors:
            door.shut = door is shut
        while True:
            world = home.world(Start(at=self._in_corridor(0.0), heading=rng.uniform(-180, 180)))
            spots = [self._in_corridor(rng.choice((-0.55, 0.55))) for _ in range(CARTS)]
            carts = [Object(kind="cart", at=spot, size=CART) for spot in spots]
            world.objects += carts
            plan = FloorPlan(world)
            clear = all(
                way.across().distance(c.footprint) > 1 for way in plan.doorways for c in carts
            )
            apart = carts[0].footprint.distance(carts[1].footprint) > 1
            if clear and apart and plan.fits(world.start.pose.xy):
                return world

    def errands(self, count: int) -> list[Task]:
        """To a small thing half of the time, and else to a piece of furniture or a room."""
        rng, home, tasks = self._rng, self._home, []
        for _ in range(count):
            room, thing = rng.choice(self._rooms), rng.choice(list(home.things))
            kind = rng.choice((thing, thing, home.stands[room.name].kind, None))
            spoken = f"the {kind}" if kind else room.spoken
            tasks.append(Task(rng.choice(WORDINGS).format(spoken), [[kind or room.name]]))
        return tasks

    def _put(self, kind: str) -> None:
        rooms = [room.name for room in self._rooms if self._home.has_space(room.name)]
        self._home.put(kind, self._rng.choice(rooms), self._rng)

    def _in_corridor(self, aside: float) -> tuple[float, float]:
        width = self._home.rooms[0].footprint.bounds[2]
        return self._rng.uniform(2.5, width - 2.5), self._rng.choice(self._home.lanes) + aside
