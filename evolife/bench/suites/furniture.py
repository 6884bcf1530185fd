"""Furnishing a floor from a seed, without ever closing a way."""

import math
import random

import numpy as np
import shapely

from evolife.geometry import Pose, heading
from evolife.sim.floorplan import WALL, FloorPlan
from evolife.sim.world import Object, World

COMMON = {
    "desk": (1.5, 0.75, 0.75),
    "chair": (0.5, 0.5, 0.95),
    "cabinet": (0.9, 0.45, 1.3),
    "bookcase": (1.4, 0.35, 1.9),
    "plant": (0.5, 0.5, 1.3),
    "bin": (0.35, 0.35, 0.6),
}
RARE = {  # one of each, so these are the ones that tasks ask for
    "aquarium": (1.2, 0.45, 1.3),
    "coat stand": (0.45, 0.45, 1.8),
    "fire extinguisher": (0.25, 0.25, 0.7),
    "fridge": (0.7, 0.7, 1.8),
    "piano": (1.5, 0.6, 1.25),
    "printer": (0.8, 0.6, 1.1),
    "safe": (0.6, 0.55, 0.9),
    "server rack": (0.6, 0.8, 2.0),
    "shredder": (0.45, 0.35, 0.75),
    "sofa": (1.9, 0.85, 0.8),
    "vending machine": (0.95, 0.75, 1.9),
    "water cooler": (0.35, 0.35, 1.1),
}
FLOOR_A_PIECE = 14.0  # square metres
WAY_PAST = 0.9  # kept clear in front of each piece
TRIES = 200


def furnish(world: World, rng: random.Random) -> World:
    """Stands pieces against the walls that face the floor which the start is on."""
    plan = FloorPlan(world)
    start = shapely.Point(world.start.at)
    floor = min(shapely.get_parts(plan.open_floor), key=start.distance)
    shapely.prepare(floor)
    lengths = [math.dist(*wall) for wall in plan.walls_of["solid"]]
    kept_clear = [way.across(0.3).buffer(1.3) for way in plan.doorways] + [start.buffer(0.6)]
    common = rng.choices(list(COMMON), k=round(floor.area / FLOOR_A_PIECE))
    objects = []
    for kind in [*RARE, *common]:
        long, deep, _ = size = (COMMON | RARE)[kind]
        for _ in range(TRIES):
            one, other = rng.choices(plan.walls_of["solid"], lengths)[0][:: rng.choice((1, -1))]
            on_wall = Pose.at(one + rng.random() * (other - one), heading(other - one))
            pose = on_wall @ Pose(0, WALL / 2 + 0.04 + deep / 2)
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (long / 2, deep / 2)
            needed = shapely.Polygon(pose.apply(corners + np.outer([0, 0, 1, 1], [0, WAY_PAST])))
            if floor.contains(needed) and not shapely.intersects(kept_clear, needed).any():
                at, degrees = (round(pose.x, 3), round(pose.y, 3)), round(math.degrees(pose.yaw), 1)
                objects.append(Object(kind=kind, at=at, size=size, heading=degrees))
                kept_clear.append(needed.buffer(0.3))
                break
    return world.model_copy(update={"objects": objects})
