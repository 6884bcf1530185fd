"""Running one episode. A job holds all that it needs, so any worker gives the same result."""

import math
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from evolife.agent.planners import MakePlanner
from evolife.bench.episodes import Episode
from evolife.bench.scoring import Record, crashed_task, score_task
from evolife.bench.tasks import EmbeddedStage, Task, attempt
from evolife.cancel import Cancel
from evolife.config import Config, PlannerConfig
from evolife.errors import InputError
from evolife.geometry import length
from evolife.ports import Person
from evolife.sim.camera import CAMERAS
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.person import Manner, SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import World
from evolife.skills.cards import EMPTY, Library
from evolife.skills.shelf import Shelf
from evolife.validation import Strict

GuideMode = Literal["off", "directions", "full"]


class Setup(Strict):
    """All that a result depends on, besides its episode."""

    config: Config
    guide: GuideMode = "full"
    manner: Manner = Manner()
    guide_model: PlannerConfig | None = None
    seed: int = 0
    camera: str = "mast"
    conditions: Conditions = CLEAN
    skills: Library = EMPTY

    def robot(
        self, world: World, config: Config, guide: Callable[[Simulator], Person], at: float | None
    ) -> EmbeddedRobot:
        camera = CAMERAS[self.camera]
        return EmbeddedRobot(world, config, guide, at, camera, self.conditions, self.seed)


@dataclass(frozen=True)
class Job:
    episode: Episode
    setup: Setup
    conditions: tuple[str, ...]  # a name for the first visit, and for the revisit if there is one
    keep_pictures: bool = False
    memory: bytes = b""  # the memory file to start with
    woke_at: float | None = None  # on that file's calendar

    @property
    def key(self) -> tuple[str, str]:
        return self.episode.id, self.conditions[0]


@dataclass
class Finished:
    lines: list[Record] = field(default_factory=list)  # of results.jsonl
    traces: dict[tuple[int, int, str], bytes] = field(default_factory=dict)  # by visit, task, name


def run_job(job: Job, planner: MakePlanner | None = None) -> Finished:
    """`planner` is a client's, in place of the configured one."""
    finished = Finished()
    with tempfile.TemporaryDirectory(prefix="evolife-") as folder:
        Path(folder, "memory.db").write_bytes(job.memory)
        for visit in range(1, len(job.conditions) + 1):
            records: list[Record] = []
            error = ""
            try:
                with _wake(job, visit, Path(folder)) as robot:
                    if job.setup.skills.cards and visit == 1:
                        Shelf(robot.memory).keep(job.setup.skills, "For a benchmark.")
                    for number, task in enumerate(job.episode.tasks, 1):
                        record, trace = _run_task(robot, task, job.episode, planner)
                        records.append(record)
                        for file in trace.glob("*" if job.keep_pictures else "*.jsonl"):
                            finished.traces[visit, number, file.name] = file.read_bytes()
            except InputError:
                raise  # the machine or the settings are at fault, and every episode would fail
            except Exception:
                error = traceback.format_exc(-3)
            line = _line(job, visit, records, error)
            finished.lines.append(line | {"planner": "client"} if planner else line)
    return finished


def crashed_job(job: Job, error: str) -> Finished:
    return Finished([_line(job, n, [], error) for n in range(1, len(job.conditions) + 1)])


def _guide_mode(job: Job, visit: int) -> GuideMode:
    return job.setup.guide if visit == 1 else "off"


def _wake(job: Job, visit: int, folder: Path) -> EmbeddedRobot:
    setup, mode = job.setup, _guide_mode(job, visit)
    own = {"memory": str(folder / "memory.db"), "traces": str(folder), "ask_people": mode != "off"}
    guide: Any = SimulatedPerson
    if setup.guide_model:
        from evolife.bench.model_guide import ModelGuide

        guide = partial(ModelGuide, setup.guide_model)
    manner = setup.manner.model_copy(update={"confirms": mode == "full"})
    guide = partial(guide, manner=manner, seed=f"{setup.seed}/{job.episode.id}")
    config = setup.config.model_copy(update=own)
    return setup.robot(job.episode.world_for(visit), config, guide, job.woke_at)


def _run_task(
    robot: EmbeddedRobot, task: Task, episode: Episode, planner: MakePlanner | None
) -> tuple[Record, Path]:
    simulator = robot.simulator
    began, robot_began = time.monotonic(), simulator.time
    limit = simulator.driven + _allowance(simulator, task, episode)
    hopeless = Cancel(lambda: simulator.driven > limit or simulator.fallen)
    tried = attempt(EmbeddedStage(robot, hopeless, planner), task)
    if tried.outcome.status == "unavailable":  # no fault of the planner's, so not a result
        raise InputError(f"{tried.outcome.summary} Run the same command again to resume.")
    times = {"seconds": time.monotonic() - began, "robot_seconds": simulator.time - robot_began}
    record = score_task(simulator.plan, task, episode.radius, tried, episode.leeway)
    return {name: round(s, 2) for name, s in times.items()} | record, Path(tried.outcome.trace)


def _allowance(simulator: Simulator, task: Task, episode: Episode) -> float:
    """Metres after which a task has failed anyway. The planner is never told."""
    if math.isinf(episode.leeway):
        return math.inf
    targets = simulator.plan.world.targets(task.stages[-1])
    best = simulator.plan.shortest_path(simulator.true_pose.xy, targets, episode.radius)
    return math.inf if best is None else episode.leeway * length(best) + 0.1


def _line(job: Job, visit: int, records: list[Record], error: str) -> Record:
    episode, config = job.episode, job.setup.config
    at = records[-1]["path"][-1] if records else episode.world_for(visit).start.at
    return {
        "id": episode.id,
        "visit": visit,
        "family": episode.family,
        "condition": job.conditions[visit - 1],
        "planner": config.planner.name,
        "model": config.planner.model or None,
        "detector": config.detector,
        "furniture": bool(config.furniture),
        "camera": job.setup.camera,
        "guide": _guide_mode(job, visit),
        "radius": episode.radius,
        "robot_radius": config.robot.radius,
        "seed": job.setup.seed,
        "defects": job.setup.conditions.model_dump(exclude_defaults=True),
        "tasks": records
        + [crashed_task(task, at, error) for task in episode.tasks[len(records) :]],
    }
