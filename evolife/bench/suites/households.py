"""Households drawn from a seed: a floor with a ring of corridors, and the things that lie about."""

import random
from dataclasses import dataclass, field

from evolife.bench.suites.offices import divide
from evolife.sim.world import Door, Object, Point, Room, Start, World

ROOMS = """Attic, Bedroom, Cellar, Den, Dining Room, Garage, Guest Room, Gym, Kitchen, Laundry,
    Library, Lounge, Music Room, Nursery, Office, Pantry, Playroom, Scullery, Studio, Study,
    Sunroom, Workshop"""
STANDS = """bench, bureau, cabinet, chest, console, counter, crate, cupboard, desk, dresser,
    credenza, freezer, lectern, ottoman, rack, shelf, sideboard, table, trolley, trunk, workbench"""
KINDS = """backpack, basket, bottle, bowl, box, briefcase, camera, clock, helmet, jar, jug, kettle,
    lamp, lantern, mug, pan, radio, speaker, teapot, toolbox, vase, globe"""
COLOURS = ("black", "blue", "brown", "green", "grey", "orange", "red", "white", "yellow")
STAND_LENGTH, STAND_DEPTH, SLOTS = 2.0, 0.5, 5


def listed(text: str) -> list[str]:
    return [" ".join(name.split()) for name in text.split(",")]


@dataclass
class Household:
    """Every room has one piece of furniture of its own kind, for small things to lie on."""

    rooms: list[Room]  # the corridors first
    stands: dict[str, Object]  # by room
    lanes: tuple[float, float]  # the y of each long corridor
    things: dict[str, Object] = field(default_factory=dict)  # the small ones, by kind

    def put(self, kind: str, room: str, rng: random.Random) -> None:
        stand = self.stands[room]
        spots = [_slot(stand, number) for number in range(SLOTS)]
        free = [spot for spot in spots if all(t.at != spot for t in self.things.values())]
        size = self.things[kind].size if kind in self.things else _size(rng)
        self.things[kind] = Object(kind=kind, at=rng.choice(free), size=size, base=stand.size[2])

    def has_space(self, room: str) -> bool:
        taken = {thing.at for thing in self.things.values()}
        return any(_slot(self.stands[room], number) not in taken for number in range(SLOTS))

    def world(self, start: Start) -> World:
        rooms = [room.model_copy(deep=True) for room in self.rooms]
        return World(
            start=start, rooms=rooms, objects=[*self.stands.values(), *self.things.values()]
        )


def household(rng: random.Random) -> Household:
    """Three bands of rooms. Of those in the middle, the inner ones open on both corridors."""
    width, corridor = rng.uniform(22, 26), rng.uniform(1.8, 2.2)
    depths = [rng.uniform(3.2, 4) for _ in range(3)]
    names, kinds = (iter(rng.sample(listed(text), 20)) for text in (ROOMS, STANDS))
    rooms = [Room(name="Corridor", box=(0, 0, width, sum(depths) + 2 * corridor))]
    stands, bottom = {}, 0.0
    for band, depth in enumerate(depths):
        top, margin = bottom + depth, corridor * (band == 1)
        spans = divide(width - 2 * margin, rng, passage=0)
        for number, (left, right) in enumerate(spans):
            left, right, name = left + margin, right + margin, next(names)
            walls = ([top], [bottom, top], [bottom])[band]
            walls = walls if number in (1, 2) and number < len(spans) - 1 else [rng.choice(walls)]
            side = rng.choice((1, -1))  # of the room that its furniture stands at
            near, far = sorted(((left + right) / 2, (right if side < 0 else left) + side * 0.8))
            doors = [
                Door(at=(rng.uniform(near, far), y), width=rng.uniform(0.9, 1.1)) for y in walls
            ]
            rooms.append(Room(name=name, sign=name, box=(left, bottom, right, top), doors=doors))
            at = (
                (right if side > 0 else left) - side * (0.1 + STAND_DEPTH / 2),
                (bottom + top) / 2,
            )
            size = (STAND_DEPTH, STAND_LENGTH, rng.uniform(0.5, 0.8))
            stands[name] = Object(kind=next(kinds), at=at, size=size)
        bottom = top + corridor
    lanes = (depths[0] + corridor / 2, depths[0] + depths[1] + 1.5 * corridor)
    return Household(rooms, stands, lanes)


def _slot(stand: Object, number: int) -> Point:
    return stand.at[0], stand.at[1] + STAND_LENGTH * ((number + 0.5) / SLOTS - 0.5)


def _size(rng: random.Random) -> tuple[float, float, float]:
    return rng.uniform(0.14, 0.25), rng.uniform(0.14, 0.25), rng.uniform(0.15, 0.3)
