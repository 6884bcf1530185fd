"""Office floors drawn from a seed: bands of rooms, corridors between them, and passages across."""

import math
import random
from collections.abc import Iterator

from evolife.bench.suites.furniture import furnish
from evolife.sim.world import Door, Room, Start, World

SHARED_ROOMS = ("Kitchen", "Library", "Print Room", "Meeting Room", "Store", "Lounge", "Workshop")


def office_floor(seed: str, scale: float = 1.0) -> World:
    """With `scale` times the area that the seed gives by itself."""
    rng = random.Random(seed)
    width, corridor = rng.uniform(34, 46), rng.uniform(1.9, 2.6)
    depths = [rng.uniform(4, 5.5), rng.uniform(5, 7), rng.uniform(4, 5.5)]
    usual = sum(depths) + 2 * corridor
    while (height := sum(depths) + (len(depths) - 1) * corridor) < usual * math.sqrt(scale):
        depths.insert(-1, rng.uniform(5, 7))
    width *= scale * (usual / height)
    names = _names(rng)
    rooms = [Room(name="Corridor", box=(0, 0, width, height))]
    bottom = 0.0
    for band, depth in enumerate(depths):
        top, kind = bottom + depth, (band > 0) + (band == len(depths) - 1)  # first, inner or last
        spans = divide(width, rng, passage=corridor if kind == 1 else 0)
        for left, right in spans:
            wall = (top, rng.choice((bottom, top)), bottom)[kind]
            door = Door(
                at=(rng.uniform(left + 0.8, right - 0.8), wall), width=rng.uniform(0.9, 1.2)
            )
            name, box = next(names), (left, bottom, right, top)
            rooms.append(Room(name=name, sign=name, box=box, doors=[door]))
        bottom = top + corridor
    return furnish(World(start=Start(at=(1, depths[0] + corridor / 2)), rooms=rooms), rng)


def divide(width: float, rng: random.Random, passage: float) -> list[tuple[float, float]]:
    """The rooms of one band, with two or three gaps if it has passages."""
    sizes = [rng.uniform(3.5, 7.5) for _ in range(round(width / 5.5))]
    gaps = rng.sample(range(len(sizes) + 1), rng.choice((2, 3))) if passage else []
    scale = (width - passage * len(gaps)) / sum(sizes)
    spans, left = [], 0.0
    for number, size in enumerate(sizes):
        left += passage * (number in gaps)
        spans.append((round(left, 3), round(left + size * scale, 3)))
        left += size * scale
    return spans


def _names(rng: random.Random) -> Iterator[str]:
    shared, number = rng.sample(SHARED_ROOMS, len(SHARED_ROOMS)), 100 * rng.randint(1, 9)
    while True:
        number += 1
        yield shared.pop() if shared and rng.random() < 0.2 else f"Room {number}"
