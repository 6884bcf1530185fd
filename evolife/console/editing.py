"""The changes that a person makes to memory in the console."""

from evolife.agent.workspace import Services
from evolife.console.history import History
from evolife.console.robot import Robot
from evolife.console.tasks import Tasks
from evolife.errors import Failure
from evolife.geometry import Array, Pose
from evolife.mapping.grid import FREE
from evolife.memory.forgetting import parse_handle
from evolife.memory.records import Fact


def correct(services: Services, handle: str, subject: str, relation: str, value: str) -> None:
    letter, key = parse_handle(handle, "POF")
    fact = Fact(subject, relation, value, key * (letter == "O"))
    services.memory.tell(fact, relation != "name", services.waypoints.overview().pose)


def name_spot(services: Services, name: str, at: Pose) -> None:
    if services.waypoints.overview().grid.at(at.xy[None])[0] != FREE:
        raise Failure("invalid", "Pick a spot on floor that the robot knows to be free.")
    services.memory.remember(name, "Named on the map.", at, [], [], 0)


def make_private(robot: Robot, tasks: Tasks, history: History, name: str, outline: Array) -> None:
    robot.services.memory.keep_private(name, outline)
    if robot.busy:  # its task holds views from before, and may yet save them
        tasks.end_current()
        robot.services.memory.keep_private(name, outline)
    history.drop_pictures()
