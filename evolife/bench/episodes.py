"""Episodes, and the file of them: one JSON object a line."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from evolife import jpeg
from evolife.bench.tasks import Task
from evolife.errors import InputError
from evolife.sim.floorplan import REACH, FloorPlan
from evolife.sim.loading import load_world
from evolife.sim.world import Coordinate, Point, Start, World
from evolife.validation import Strict, read_bytes, validate
from evolife.words import check_task

PoseEntry = tuple[Coordinate, Coordinate, float]


class TaskEntry(Strict):
    text: str
    image: str | None = None
    targets: list[str] = []
    stages: list[list[str]] = []  # the targets of each stage of one instruction
    reference_path: list[Point] | None = Field(default=None, min_length=2)

    @model_validator(mode="after")
    def _has_targets(self) -> Self:
        if bool(self.targets) == bool(self.stages) or not all(self.stages):
            raise ValueError("a task needs either targets, or stages that each have some")
        return self


class EpisodeEntry(Strict):
    id: str = Field(min_length=1, max_length=200)
    world: str
    start: PoseEntry
    restart: PoseEntry | None = None
    tasks: list[TaskEntry] = Field(min_length=1)


@dataclass(frozen=True)
class Episode:
    id: str
    world: World
    start: PoseEntry
    restart: PoseEntry | None
    tasks: list[Task]
    radius: float = REACH  # of success
    leeway: float = math.inf  # a success drives at most this many times the shortest path
    family: str | None = None

    def world_for(self, visit: int) -> World:
        x, y, yaw = self.start if visit == 1 else self.restart or self.start
        return self.world.model_copy(update={"start": Start(at=(x, y), heading=math.degrees(yaw))})


def load_episodes(path: Path, revisit: bool) -> list[Episode]:
    """Checks every line, and the worlds and pictures that they name, before anything runs."""
    plan_of = cache(lambda name: FloorPlan(load_world(path.parent / name)))
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    episodes: dict[str, Episode] = {}
    for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1):
        if not line.strip():
            continue
        try:
            entry = validate(EpisodeEntry, json.loads(line), "not an episode")
            if entry.id in episodes:
                raise InputError(f"the id {entry.id} is used twice.")
            if revisit and entry.restart is None:
                raise InputError("--revisit needs a restart pose.")
            episodes[entry.id] = _checked(entry, plan_of(entry.world), path.parent)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise InputError(f"{path}, line {number}: not valid JSON: {cause}.") from None
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not episodes:
        raise InputError(f"{path} holds no episodes.")
    return list(episodes.values())


def _checked(entry: EpisodeEntry, plan: FloorPlan, folder: Path) -> Episode:
    for name, pose in (("start", entry.start), ("restart", entry.restart)):
        if pose and not plan.fits(np.array(pose[:2]), plan.shut_at_first):
            raise InputError(f"the robot does not fit at its {name}, {list(pose[:2])}.")
    tasks = []
    for task in entry.tasks:
        stages = task.stages or [task.targets]
        for name in (name for stage in stages for name in stage):
            if not plan.world.named(name):
                raise InputError(f"the target {name} is not in {entry.world}.")
        picture = _read_picture(folder / task.image) if task.image else b""
        tasks.append(Task(check_task(task.text), stages, picture, task.reference_path))
    return Episode(entry.id, plan.world, entry.start, entry.restart, tasks)


def _read_picture(path: Path) -> bytes:
    content = read_bytes(path)
    try:
        return jpeg.check_picture(content or b"empty")
    except InputError:
        raise InputError(f"{path} is not a picture.") from None
