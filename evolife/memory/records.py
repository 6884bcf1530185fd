"""What memory hands out. Every pose is in today's map frame."""

from dataclasses import dataclass

from evolife.geometry import Pose
from evolife.perception.objects import Body

START = "start"  # the place where the latest task began


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str


@dataclass(frozen=True)
class Place:
    id: int
    label: str
    description: str
    pose: Pose
    seen_at: float  # Unix time
    thing_id: int  # the object that it names, or 0
    dialogue: list[Exchange]


@dataclass(frozen=True)
class Thing:
    id: int
    label: str
    body: Body
    seen_at: float


@dataclass(frozen=True)
class Recollection:
    places: list[Place]
    things: list[Thing]
    recognised: bool  # the robot knows which saved site it is in
    elsewhere: bool  # a site that is not recognised holds a match
    now: float  # on memory's clock, which may not be the caller's
