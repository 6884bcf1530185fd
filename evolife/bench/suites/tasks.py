"""Drawing the episodes of the `floors` and `routes` suites."""

import math
import random
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import shapely

from evolife.bench.episodes import Episode, PoseEntry
from evolife.bench.suites.from_map import world_from_map
from evolife.bench.suites.furniture import RARE
from evolife.bench.suites.offices import office_floor
from evolife.bench.tasks import Task
from evolife.errors import InputError
from evolife.geometry import Array, Pose, norm
from evolife.sim.floorplan import FloorPlan
from evolife.sim.phrasing import Phrasing
from evolife.sim.world import Object, Target

TASKS_A_FLOOR = 10
TRIES = 40
FLOOR_DISTANCES, ROUTE_DISTANCES = (12.0, 40.0), (8.0, 18.0)
ROUTE_RADIUS = 3.0  # as in R2R
WORDINGS = ("Find {}.", "Go to {}.", "Take me to {}.", "Please look for {}.")
Draw = Callable[[str, FloorPlan, random.Random], Episode | None]


def floor_episodes(tasks: int, seed: int, map_file: Path | None) -> list[Episode]:
    return list(islice(_episodes(_floor_task, seed, map_file), tasks))


def route_episodes(tasks: int, seed: int, map_file: Path | None) -> list[Episode]:
    return list(islice(_episodes(_route_task, seed, map_file), tasks))


def _episodes(draw: Draw, seed: int, map_file: Path | None) -> Iterator[Episode]:
    for floor in count():
        name = f"{map_file.stem if map_file else 'office'}-{seed}-{floor}"
        plan = FloorPlan(world_from_map(map_file, name) if map_file else office_floor(name))
        for number in range(TASKS_A_FLOOR):
            rng = random.Random(episode_id := f"{name}/{number}")
            drawn = (draw(episode_id, plan, rng) for _ in range(TRIES if plan.world.objects else 0))
            if not (episode := next(filter(None, drawn), None)):
                raise InputError(f"{map_file or name} is too small or too cramped for these tasks.")
            yield episode


def _floor_task(name: str, plan: FloorPlan, rng: random.Random) -> Episode | None:
    """A rare object, or one time in four a room with a sign, a long way off."""
    rooms = [room for room in plan.world.rooms if room.sign]
    things = [thing for thing in plan.world.objects if thing.kind in RARE]
    target: Target = rng.choice(rooms) if rooms and rng.random() < 0.25 else rng.choice(things)
    if not (poses := _starts(plan, target, FLOOR_DISTANCES, rng)):
        return None
    known_as = target.kind if isinstance(target, Object) else target.name
    spoken = f"the {known_as}" if isinstance(target, Object) else target.spoken
    task = Task(rng.choice(WORDINGS).format(spoken), [[known_as]])
    return Episode(name, plan.world, *poses, [task])


def _route_task(name: str, plan: FloorPlan, rng: random.Random) -> Episode | None:
    """Turns and landmarks that lead to one piece of furniture of the many that look like it."""
    number, target = rng.choice(list(enumerate(plan.world.objects)))
    if not (poses := _starts(plan, target, ROUTE_DISTANCES, rng)):
        return None
    start = Pose(*poses[0])
    path = plan.shortest_path(start.xy, [target])
    assert path is not None
    directions = Phrasing(plan, rng).directions(start, path)
    if "Ask again" in directions:
        return None
    ending = rng.choice(("Stop by the {}.", "Wait next to the {}.", "Stop when you reach the {}."))
    objects = list(plan.world.objects)
    objects[number] = target.model_copy(update={"name": "route end"})
    reference = [(x, y) for x, y in path.round(3).tolist()]
    task = Task(f"{directions} {ending.format(target.kind)}", [["route end"]], b"", reference)
    # A route is told from one pose, so its revisit starts there too.
    world = plan.world.model_copy(update={"objects": objects})
    return Episode(name, world, poses[0], poses[0], [task], ROUTE_RADIUS)


def _starts(
    plan: FloorPlan, target: Target, distances: tuple[float, float], rng: random.Random
) -> tuple[PoseEntry, PoseEntry] | None:
    """A start at a driving distance in that range, and a restart about a metre from it."""
    cells, to_go = plan.distances_to([target])
    cells = cells[(to_go >= distances[0]) & (to_go <= distances[1])]

    def roomy(points: Array) -> Iterator[Array]:
        for _ in range(TRIES if len(points) else 0):
            point = points[rng.randrange(len(points))]
            if plan.open_floor.contains(shapely.Point(point).buffer(0.4)):
                yield point

    for start in roomy(cells):
        for restart in roomy(cells[np.abs(norm(cells - start) - 1.0) < 0.5]):
            if plan.standing_room.contains(shapely.LineString([start, restart])):
                return _pose(start, rng), _pose(restart, rng)
    return None


def _pose(point: Array, rng: random.Random) -> PoseEntry:
    x, y = point.round(3).tolist()
    return x, y, round(rng.uniform(-math.pi, math.pi), 3)
