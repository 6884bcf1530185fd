"""Moving an object in a world, as its owner would."""

from collections import Counter

import shapely

from evolife.errors import Failure
from evolife.geometry import Array
from evolife.sim.floorplan import ROBOT_RADIUS, FloorPlan
from evolife.sim.world import Object, World

HIGHEST_SURFACE = 1.4


def titled(world: World) -> dict[str, Object]:
    """Each object, under a name that tells it from the others of its kind."""
    totals, seen, titles = Counter(thing.kind for thing in world.objects), Counter[str](), {}
    for thing in world.objects:
        seen[thing.kind] += 1
        titles[f"{thing.kind} {seen[thing.kind]}" if totals[thing.kind] > 1 else thing.kind] = thing
    return titles


def rearranged(plan: FloorPlan, title: str, spot: Array, robot: Array) -> World:
    """It goes on top of whatever stands there, and what stood on it comes down."""
    if (thing := titled(plan.world).get(title)) is None:
        raise Failure("not_found", f"There is no object named {title}.")
    others = [one for one in plan.world.objects if one is not thing]
    put = thing.model_copy(update={"at": tuple(spot.tolist())})
    under = [one for one in others if one.footprint.contains(shapely.Point(spot))]
    put.base = max((one.base + one.size[2] for one in under), default=0.0)
    inside = plan.floor.covers(put.footprint) and not plan.walls.intersects(put.footprint)
    if not inside or put.base > HIGHEST_SURFACE:
        raise Failure("invalid", f"The {thing.kind} does not fit there.")
    if put.footprint.distance(shapely.Point(robot)) < ROBOT_RADIUS + 0.05:
        raise Failure("invalid", "The robot stands there.")

    def settled(one: Object) -> Object:
        rested = one.base > thing.base and thing.footprint.contains(shapely.Point(one.at))
        return one.model_copy(update={"base": thing.base}) if rested else one

    objects = [put if one is thing else settled(one) for one in plan.world.objects]
    return plan.world.model_copy(update={"objects": objects})
