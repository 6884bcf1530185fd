"""Putting a stairwell in the way of an episode's first task."""

from dataclasses import replace

import numpy as np
import shapely

from evolife.bench.episodes import Episode
from evolife.geometry import along, length, norm
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Drop

SIDE = 1.1  # metres
BEYOND = 1.5  # metres from its middle to where the robot wakes
BERTH = 0.3  # metres that the robot's centre can keep from it, on a way round


def with_stairwell(episode: Episode) -> Episode | None:
    """On the shortest path, near its middle. None if it leaves no way round anywhere."""
    plan = FloorPlan(episode.world)
    starts = np.array([episode.start, episode.restart or episode.start])[:, :2]
    route = plan.shortest_path(starts[0], plan.world.targets(episode.tasks[0].stages[-1]))
    if route is None:
        return None
    ends = shapely.multipoints([*starts, route[-1]])
    for share in sorted(np.linspace(0.1, 0.9, 33), key=lambda share: abs(share - 0.5)):
        middle = along(route, share * length(route))
        drop = Drop(box=(*(middle - SIDE / 2), *(middle + SIDE / 2)))
        rest = shapely.get_parts(plan.standing_room.difference(drop.footprint.buffer(BERTH)))
        connected = any(part.buffer(0.05).contains(ends) for part in rest)
        if connected and norm(starts - middle).min() > BEYOND:
            world = episode.world.model_copy(update={"drops": [*episode.world.drops, drop]})
            return replace(episode, world=world)
    return None
