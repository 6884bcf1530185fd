"""Playing visits on a robot, and scoring each task against the truth."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

from evolife.agent.loop import Report
from evolife.agent.results import Decision, Outcome
from evolife.bench import metrics
from evolife.bench.story import Task, Visit
from evolife.config import Config
from evolife.geometry import Array, length
from evolife.ports import Person
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.floorplan import FloorPlan
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import World


@dataclass(frozen=True, eq=False)
class Score:
    visit: Visit
    task: Task
    outcome: Outcome
    path: Array  # true, in the world frame
    shortest: float | None  # None if there is no target, or no way to it
    success: bool

    @property
    def driven(self) -> float:
        return length(self.path)

    @property
    def verdict(self) -> str:
        if self.success:
            unchecked = "" if self.task.targets else " The simulator could not check that."
            return f"Done. {self.outcome.summary}{unchecked}"
        if self.outcome.status == "success":
            return "Failed: the robot stopped, but not at its goal."
        return f"Failed: {self.outcome.summary}"

    @property
    def spl(self) -> float | None:
        if self.shortest is None:
            return None if self.success else 0.0
        return round(100 * metrics.spl(self.success, self.shortest, self.driven), 1)


class Stage(Protocol):
    """A simulated robot that is awake, in this process or on ROS."""

    def shut_door(self, room: str) -> None: ...

    def run(self, task: Task, report: Report) -> tuple[Outcome, Array]:
        """The agent's outcome, and the path that the robot truly drove."""


class Audience(Protocol):
    def visit_began(self, visit: Visit) -> None: ...

    def task_began(self, task: Task) -> None: ...

    def decided(self, decision: Decision) -> None: ...

    def task_ended(self, score: Score) -> None: ...


Wake = Callable[[World, Config], AbstractContextManager[Stage]]


class EmbeddedStage:
    def __init__(self, robot: EmbeddedRobot) -> None:
        self._robot = robot

    def shut_door(self, room: str) -> None:
        self._robot.simulator.set_doors_of(room, shut=True)

    def run(self, task: Task, report: Report) -> tuple[Outcome, Array]:
        if isinstance(self._robot.person, SimulatedPerson):
            self._robot.person.set_targets(task.targets)
        return self._robot.agent.run(task.text, report=report), self._robot.simulator.take_track()


@contextmanager
def wake_embedded(
    world: World, config: Config, person: Callable[[Simulator], Person] = SimulatedPerson
) -> Iterator[Stage]:
    with EmbeddedRobot(world, config, person) as robot:
        yield EmbeddedStage(robot)


def play(visits: Sequence[Visit], config: Config, wake: Wake, audience: Audience) -> list[Score]:
    """The scores of the visits that have a day."""
    scores = []
    for visit in visits:
        audience.visit_began(visit)
        plan = FloorPlan(visit.world)
        with wake(visit.world, config) as stage:
            for task in visit.tasks:
                for room in task.shut:
                    stage.shut_door(room)
                audience.task_began(task)
                outcome, path = stage.run(task, audience.decided)
                scores.append(judge(plan, visit, task, outcome, path))
                audience.task_ended(scores[-1])
    return [score for score in scores if score.visit.day is not None]


def judge(plan: FloorPlan, visit: Visit, task: Task, outcome: Outcome, path: Array) -> Score:
    claimed = outcome.status == "success"
    if not (targets := plan.world.targets(task.targets)):
        return Score(visit, task, outcome, path, None, claimed)
    best = plan.shortest_path(path[0], targets)
    shortest = None if best is None else length(best)
    arrived = bool(plan.arrived(path[-1:], targets)[0])
    return Score(visit, task, outcome, path, shortest, claimed and arrived)
