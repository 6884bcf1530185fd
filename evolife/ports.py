"""All that differs between a robot, Gazebo and the embedded simulator.

Everything is in the robot's `map` frame. A port that cannot answer raises Failure("unavailable").
"""

from dataclasses import dataclass
from typing import Literal, Protocol

from evolife.cancel import Cancel
from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.mapping.scan import Scan
from evolife.perception.frame import Frame

Ending = Literal["arrived", "failed"]
STEP_SPEED = 0.25  # metres a second, for `Base.drive`


class Sensors(Protocol):
    def pose(self) -> Pose: ...

    def odom(self) -> Pose:
        """Where the odometry frame lies. It moves when SLAM or AMCL corrects itself."""

    def frame(self) -> Frame:
        """An RGB-D frame taken no earlier than this call."""

    def scan(self) -> Scan:
        """The latest lidar scan."""

    def map(self) -> Grid:
        """The map that SLAM has built so far, or the one that AMCL runs on."""


class Base(Protocol):
    """Nav2's behaviours. Each returns once its motion starts, and starts none after `cancel`."""

    def navigate(self, goal: Pose, cancel: Cancel) -> None:
        """Replaces the `navigate` goal in flight, without stopping."""

    def spin(self, angle: float, cancel: Cancel) -> None: ...

    def drive(self, distance: float, cancel: Cancel) -> None:
        """Straight ahead, or backwards if negative."""

    def wait(self, seconds: float) -> Ending | None:
        """Lets up to `seconds` pass. Says how the motion ended, if it did in that time."""

    def stop(self) -> None:
        """Ends the motion in flight, if any, and returns once it has ended."""


class Person(Protocol):
    def ask(self, question: str, timeout: float) -> str | None:
        """The answer in words, or None if none came in `timeout` seconds."""


@dataclass(frozen=True)
class Props:
    open_doors: list[str]  # by their rooms' names
    shut_doors: list[str]
    objects: list[str]


class Stagehand(Protocol):
    """What an operator can change in a simulated world. No planner has this."""

    def props(self) -> Props: ...

    def set_doors_of(self, room: str, shut: bool) -> None: ...

    def move_object(self, name: str, to: Pose) -> None: ...
