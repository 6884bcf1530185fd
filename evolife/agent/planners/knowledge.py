"""What the built-in planner has learned from the results of its calls."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

from evolife.agent.results import Call, Result
from evolife.cancel import Cancel
from evolife.geometry import Array, Pose
from evolife.memory.records import Place, Recollection, Thing
from evolife.perception.objects import Verdict
from evolife.waypoints.candidates import Candidate

T = TypeVar("T")
Steps: TypeAlias = Generator[Call, Result, T]


class Knowledge:
    def __init__(self, first_look: Result, can_ask: bool) -> None:
        self.can_ask = can_ask
        self.pose = Pose()
        self.driven = 0.0
        self.began = min([first_look.clock, *(thing.seen_at for thing in first_look.things)])
        self.recognised = False
        self.looked_around = False
        self.verdict: Verdict | None = None  # of the latest call
        self.gap = math.inf  # the same
        self.recalled = Recollection(first_look.clock)
        self.candidates: dict[str, Candidate] = {}
        self.places: dict[int, Place] = {}
        self.things: dict[int, Thing] = {}
        self.gone: set[int] = set()
        self.unchecked: set[int] = set()  # glimpses that could not be checked from afar
        self._learn(first_look)

    def do(self, tool: str, reason: str, **arguments: Any) -> Steps[Result]:
        result = yield Call(tool, arguments, reason)
        self._learn(result)
        self.verdict, self.gap = result.verdict, result.gap
        return result

    def witness(self, call: Call, result: Result) -> None:
        """A call that a skill made of its own accord."""
        self._learn(result)
        self.looked_around |= call.arguments.get("views") == "around"

    @property
    def landmarks(self) -> list[tuple[str, Array]]:
        places = [(place.label, place.pose.xy) for place in self.places.values()]
        return places + [(thing.label, thing.body.centre) for thing in self.things.values()]

    def _learn(self, result: Result) -> None:
        if result.pose is not None:
            moved = self.pose.distance_to(result.pose.xy)
            self.pose, self.driven = result.pose, self.driven + moved
            self.looked_around &= moved < 0.3
        if result.candidates is not None:
            self.candidates = result.candidates
        if result.recognised not in (None, self.recognised):
            self.recognised, self.places, self.things = not self.recognised, {}, {}
            self.recalled = Recollection(result.clock)
        self.places.update({place.id: place for place in result.places})
        self.things.update({thing.id: thing for thing in result.things})
        self.gone = self.gone.difference(thing.id for thing in result.things).union(result.gone)
        self.recalled = result.recalled or self.recalled


class Stepwise(ABC):
    """A planner whose plan is a generator, which yields each call and is sent its result."""

    _steps: Steps[None] | None = None

    @abstractmethod
    def plan(self, first_look: Result) -> Steps[None]: ...

    def decide(self, result: Result, cancel: Cancel) -> Call:
        if self._steps is None:
            self._steps = self.plan(result)
            return next(self._steps)
        return self._steps.send(result)
