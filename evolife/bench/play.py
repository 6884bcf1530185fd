"""Playing visits on a robot, and scoring each task against the truth."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from evolife.agent.results import Decision, Outcome
from evolife.bench.scoring import score_task, whole_path
from evolife.bench.story import Visit
from evolife.bench.tasks import Attempt, EmbeddedStage, Stage, Task, attempt
from evolife.config import Config
from evolife.geometry import Array, length
from evolife.ports import Person
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.floorplan import REACH, FloorPlan
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import World

Wake = Callable[[World, Config], AbstractContextManager[Stage]]


@dataclass(frozen=True, eq=False)
class Score:
    visit: Visit
    task: Task
    outcome: Outcome
    path: Array  # true, in the world frame
    success: bool  # only the robot's own word, if it was not checked
    spl: float | None  # None if it was not checked

    @property
    def driven(self) -> float:
        return length(self.path)

    @property
    def verdict(self) -> str:
        if self.success:
            unchecked = " The simulator could not check that." * (self.spl is None)
            return f"Done. {self.outcome.summary}{unchecked}"
        if self.outcome.status == "success":
            return "Failed: the robot stopped, but not at its goal."
        return f"Failed: {self.outcome.summary}"


class Audience(Protocol):
    def visit_began(self, visit: Visit) -> None: ...

    def task_began(self, task: Task) -> None: ...

    def decided(self, decision: Decision) -> None: ...

    def task_ended(self, score: Score) -> None: ...


@contextmanager
def wake_embedded(
    world: World,
    config: Config,
    person: Callable[[Simulator], Person] = SimulatedPerson,
    conditions: Conditions = CLEAN,
) -> Iterator[Stage]:
    with EmbeddedRobot(world, config, person, conditions=conditions) as robot:
        yield EmbeddedStage(robot)


def play(visits: Sequence[Visit], config: Config, wake: Wake, audience: Audience) -> list[Score]:
    """The scores of the visits that have a day."""
    scores = []
    for visit in visits:
        audience.visit_began(visit)
        plan = FloorPlan(visit.world)
        with wake(visit.world, config) as stage:
            for task in visit.tasks:
                audience.task_began(task)
                scores.append(_judge(plan, visit, task, attempt(stage, task, audience.decided)))
                audience.task_ended(scores[-1])
    return [score for score in scores if score.visit.day is not None]


def _judge(plan: FloorPlan, visit: Visit, task: Task, tried: Attempt) -> Score:
    outcome, path = tried.outcome, whole_path(tried)
    if not all(task.stages):
        return Score(visit, task, outcome, path, outcome.status == "success", None)
    record = score_task(plan, task, REACH, tried)
    return Score(visit, task, outcome, path, record["success"], record["spl"])
