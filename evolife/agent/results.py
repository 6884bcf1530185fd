"""What a planner decides, and what it gets back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from evolife.agent.pictures import Picture
from evolife.errors import Status
from evolife.geometry import Pose
from evolife.memory.records import Exchange, Place, Recollection, Thing
from evolife.perception.objects import Verdict
from evolife.skills.cards import Card
from evolife.waypoints.candidates import Candidate
from evolife.waypoints.service import Overview


@dataclass(frozen=True)
class Brief:
    """A task, as a planner is given it."""

    text: str
    picture: bytes = b""  # a JPEG of the goal
    can_ask: bool = True
    pictured: str = ""  # what the detector takes the picture to show
    has_skills: bool = False


@dataclass(frozen=True)
class Usage:
    """What a model took to decide."""

    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0.0
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    reason: str = ""
    problem: str = ""  # why a model's reply could not be read as a call
    usage: Usage = Usage()


@dataclass(frozen=True)
class Result:
    """The fields after `pictures` are the facts that `details` puts into words."""

    text: str
    status: Status = "ok"
    details: str = ""
    pictures: list[Picture] = field(default_factory=list)
    pose: Pose | None = None
    candidates: dict[str, Candidate] | None = None
    places: list[Place] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)
    recalled: Recollection | None = None
    gone: list[int] = field(default_factory=list)  # the ids of things that were found gone
    distances: dict[int, float] = field(default_factory=dict)  # to drive to things, by id
    overview: Overview | None = None
    clock: float = 0.0  # Unix time, by memory's clock
    recognised: bool | None = None
    verdict: Verdict | None = None
    gap: float = math.inf  # metres to what was checked, if the same view shows it
    exchange: Exchange | None = None
    heard_at: Pose | None = None  # where an earlier answer that is reused was given
    ending: Literal["success", "gave_up"] | None = None
    skills: list[Card] = field(default_factory=list)  # those that apply now
    goal: str = ""  # what they take for $goal
    chosen: tuple[Card, dict[str, Any]] | None = None  # a skill to run, with its arguments
    made: list["Made"] = field(default_factory=list)  # the calls of the skill that was run


@dataclass(frozen=True)
class Made:
    call: Call
    result: Result
    stands: bool = False  # it is how a step ended, and no part of a recovery


@dataclass(frozen=True)
class Decision:
    """One tool call, as a task's feedback reports it."""

    number: int
    tool: str
    arguments: str  # JSON
    reason: str
    status: Status
    text: str
    skill: str = ""  # the card that made it, if one did


Report = Callable[[Decision], None]


@dataclass(frozen=True)
class Outcome:
    status: str  # success, gave_up, or the status of the failure that ended the task
    summary: str
    decisions: int
    calls: int  # of tools, those inside skills included
    questions: int
    driven: float
    tokens: int
    cost: float
    trace: str
