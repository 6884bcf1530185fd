"""A story file: visits to worlds, with their tasks and the changes between them."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from pydantic import Field

from evolife.bench.tasks import Task
from evolife.errors import InputError
from evolife.sim.loading import load_world
from evolife.sim.world import Object, Point, Room, Start, World
from evolife.validation import Strict, read_yaml, validate
from evolife.words import check_task, goals, without_owner


class TaskEntry(Strict):
    text: str
    targets: list[str] = []  # by default, what the text names
    shut: list[str] = []  # rooms whose doors shut before the task


class Move(Strict):
    at: Point
    base: float | None = None


class VisitEntry(Strict):
    world: str
    day: int | None = None
    start: Start | None = None
    move: dict[str, Move] = {}
    tasks: list[TaskEntry] = Field(min_length=1)


class StoryFile(Strict):
    visits: list[VisitEntry] = Field(min_length=1, max_length=1000)


@dataclass(frozen=True)
class Visit:
    title: str
    world: World
    day: int | None
    tasks: list[Task]


def shipped(name: str) -> Path:
    return Path(str(files("evolife.maps") / name))


def single_task(text: str, path: Path | None, start: tuple[float, float, float] | None) -> Visit:
    text, path = check_task(text), path or shipped("office.yaml")
    world = load_world(path)
    if start:
        world.start = validate(Start, {"at": start[:2], "heading": start[2]}, "Bad start")
    return Visit(path.stem, world, 1, [Task(text, meant_by(text, world))])


def meant_by(text: str, world: World) -> list[list[str]]:
    """The world's name for each goal of a request, where it has one."""
    stages = []
    for goal in goals(text):
        names = [name for name in (goal.name, without_owner(goal.name)) if world.named(name)]
        stages.append(names[:1] or [goal.kind] * (len(world.named(goal.kind)) == 1))
    return stages or [[]]


def load_story(path: Path) -> list[Visit]:
    visits = []
    for entry in validate(StoryFile, read_yaml(path), path).visits:
        world = load_world(path.parent / entry.world)
        world.start = entry.start or world.start
        for name, move in entry.move.items():
            things = [thing for thing in world.named(name) if isinstance(thing, Object)]
            if len(things) != 1:
                raise InputError(f"{path}: {name} must name one object, but names {len(things)}.")
            things[0].at = move.at
            things[0].base = things[0].base if move.base is None else move.base
        tasks = [_task(task, world, path) for task in entry.tasks]
        visits.append(Visit(Path(entry.world).stem, world, entry.day, tasks))
    return visits


def _task(entry: TaskEntry, world: World, path: Path) -> Task:
    text = check_task(entry.text)
    for name in entry.targets:
        if not world.named(name):
            raise InputError(f"{path}: the target {name} is not in the world.")
    for name in entry.shut:
        if not any(isinstance(room, Room) and room.doors for room in world.named(name)):
            raise InputError(f"{path}: there is no room named {name} with a door to shut.")
    stages = [entry.targets] if entry.targets else meant_by(text, world)
    if not all(stages):
        raise InputError(f'{path}: "{text}" names nothing in the world. Give it targets.')
    return Task(text, stages, shut=tuple(entry.shut))
