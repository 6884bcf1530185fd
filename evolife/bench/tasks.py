"""A task with its targets, and running one on a simulated robot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from evolife.agent.planners import MakePlanner
from evolife.agent.results import Decision, Outcome, Report
from evolife.cancel import Cancel
from evolife.geometry import Array
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.person import SimulatedPerson
from evolife.sim.world import Point


@dataclass(frozen=True)
class Task:
    """The robot gets only the text and the picture."""

    text: str
    stages: list[list[str]]  # the names of each stage's targets: none, if they are not known
    picture: bytes = b""
    reference_path: list[Point] | None = None
    shut: tuple[str, ...] = ()  # rooms whose doors shut first


@dataclass(frozen=True, eq=False)
class Attempt:
    outcome: Outcome
    legs: list[Array]  # the true path, cut at each stop
    submitted: int  # how many of the legs end in a stop that claimed success
    contacts: int = 0  # the times that it drove into a person


class Stage(Protocol):
    """A simulated robot that is awake, in this process or on ROS."""

    def shut_door(self, room: str) -> None: ...

    def brief_person(self, targets: Sequence[str], route: Sequence[Point] | None) -> None: ...

    def take_track(self) -> Array: ...

    def take_contacts(self) -> int: ...

    def run(self, text: str, picture: bytes, report: Report) -> Outcome: ...


class EmbeddedStage:
    def __init__(
        self, robot: EmbeddedRobot, cancel: Cancel | None = None, planner: MakePlanner | None = None
    ) -> None:
        self._robot, self._cancel, self._planner = robot, cancel, planner

    def shut_door(self, room: str) -> None:
        self._robot.simulator.set_doors_of(room, shut=True)

    def brief_person(self, targets: Sequence[str], route: Sequence[Point] | None) -> None:
        if isinstance(self._robot.person, SimulatedPerson):
            self._robot.person.set_targets(targets, route)

    def take_track(self) -> Array:
        return self._robot.simulator.take_track()

    def take_contacts(self) -> int:
        return self._robot.simulator.take_contacts()

    def run(self, text: str, picture: bytes, report: Report) -> Outcome:
        return self._robot.agent.run(text, picture, self._cancel, report, self._planner)


def attempt(stage: Stage, task: Task, report: Report | None = None) -> Attempt:
    """The person always knows the targets of the stage that the robot is on."""
    legs: list[Array] = []

    def brief() -> None:
        stage.brief_person(task.stages[min(len(legs), len(task.stages) - 1)], task.reference_path)

    def on_decision(decision: Decision) -> None:
        if decision.tool == "stop" and decision.status == "ok":
            legs.append(stage.take_track())
            brief()
        if report:
            report(decision)

    for room in task.shut:
        stage.shut_door(room)
    brief()
    outcome = stage.run(task.text, task.picture, on_decision)
    submitted = len(legs) - (outcome.status == "gave_up")
    return Attempt(outcome, [*legs, stage.take_track()], submitted, stage.take_contacts())
