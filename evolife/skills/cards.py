"""A skill card, and a library of them. They are data: nothing in one is ever run as code."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import dropwhile
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from evolife.validation import Strict

MOST_CARDS, MOST_STEPS, MOST_EVIDENCE, MOST_RECOVERIES = 30, 8, 20, 12
FACTS = {
    "can_ask": "there may be someone to ask",
    "has_directions": "a person has told the way to the goal",
    "unanswered": "the latest question got no answer",
    "recognised": "the building is recognised",
    "goal_known": "an object or place that fits the goal is known, and has not let the robot down",
    "checked": "the latest call confirmed that an object is there",
    "looked_around": "the robot has looked all around from this spot",
}
# What a card may call, with the arguments that the planner can fill in. None ends a task or
# writes to memory, and none takes a pixel.
PARAMETERS = {
    "observe": (),
    "observe_panorama_candidates": (),
    "observe_map": (),
    "verify_object": ("object",),
    "navigate_candidate": ("candidate", "at_most"),
    "navigate_object": ("object",),
    "navigate_place": ("place",),
    "navigate_scene": ("scene",),
    "step": (),
    "recall": ("query",),
    "ask_human": ("question", "way_to"),
}
ARRIVING = ("navigate_object", "navigate_place", "navigate_scene", "verify_object", "ask_human")
TEXTS = ("query", "question", "way_to")
OPTIONAL = ("at_most", "way_to")
GOAL = "$goal"
LOCAL = re.compile(r"\b[COPSVFRE]\d+\b|\d\s*[,;]\s*-?\d|\b[xy]\s*[=:]\s*-?\d", re.IGNORECASE)
Setback = Literal["blocked", "unreachable", "no_answer"]


def _condition(text: str) -> str:
    if text.removeprefix("not ") not in FACTS:
        raise ValueError(f"{text[:40]} is no fact. Use one of {', '.join(FACTS)}, or not and one")
    return text


def _general(text: str) -> str:
    if found := LOCAL.search(text):
        raise ValueError(f'"{found[0]}" looks like an id or a coordinate of one building')
    if not text.isprintable():
        raise ValueError("text must be one line of printable characters")
    return text


Conditions = Annotated[list[Annotated[str, AfterValidator(_condition)]], Field(max_length=8)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,59}$")]


def holds(condition: str, facts: Collection[str]) -> bool:
    return (condition.removeprefix("not ") in facts) != condition.startswith("not ")


class Step(Strict):
    tool: str
    arguments: dict[str, str | list[str]] = {}

    @model_validator(mode="after")
    def _fits_any_building(self) -> Self:
        if self.tool not in PARAMETERS:
            raise ValueError(f"a card cannot call {self.tool[:40]}, only {', '.join(PARAMETERS)}")
        for name, value in self.arguments.items():
            if name in PARAMETERS[self.tool] and value == f"${name}":
                continue
            if name == "room" or (name in PARAMETERS[self.tool] and name not in TEXTS):
                advice = "Leave it out" if name == "room" else f"Write ${name}"
                raise ValueError(f"a fixed {name} belongs to one building. {advice}")
            if "$" in _general("".join(value)).replace(GOAL, ""):
                raise ValueError(f"{name[:40]} holds an unknown parameter")
        return self

    @classmethod
    def bare(cls, tool: str) -> Self:
        """With every argument left to the planner."""
        return cls(tool=tool, arguments={name: f"${name}" for name in PARAMETERS[tool]})

    @property
    def parameters(self) -> list[str]:
        return [name for name, value in self.arguments.items() if value == f"${name}"]

    def filled(self, given: Mapping[str, Any], goal: str) -> dict[str, Any]:
        """Its arguments for one call. A parameter that was not given is left out."""
        fixed = {
            name: value.replace(GOAL, goal) if isinstance(value, str) else value
            for name, value in self.arguments.items()
            if name not in self.parameters
        }
        return fixed | {name: given[name] for name in self.parameters if name in given}

    def __str__(self) -> str:
        said = (" ".join(v) if isinstance(v, list) else v for v in self.arguments.values())
        return f"{self.tool}({', '.join(said)})"


class Recovery(Strict):
    """When a call of `tool` ends in `status`: make these steps, and then that call again."""

    tool: str
    status: Setback
    when: Conditions = []
    steps: list[Step] = Field(default=[], max_length=3)

    def __str__(self) -> str:
        when = "".join(f" and {condition}" for condition in self.when)
        steps = ", ".join([*map(str, self.steps), "try again"])
        return f"if {self.tool} is {self.status}{when}: {steps}"


class Card(Strict):
    name: Name
    purpose: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_general)]
    steps: list[Step] = Field(min_length=1, max_length=MOST_STEPS)
    when: Conditions = []  # all must hold for it to start
    unless: Conditions = []  # any one makes the rest of it invalid, after its first step
    achieves: Conditions = []
    recover: list[Recovery] = Field(default=[], max_length=MOST_RECOVERIES)
    evidence: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=MOST_EVIDENCE)

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        for conditions in (self.when, self.unless, self.achieves):
            if any(f"not {condition}" in conditions for condition in conditions):
                raise ValueError("it lists a fact together with its opposite")
        if strays := {one.tool for one in self.recover} - {step.tool for step in self.steps}:
            raise ValueError(f"it recovers from {min(strays)[:40]}, which is none of its steps")
        if len(self.steps) == 1 and not self.recover:
            raise ValueError("one step with no recovery is only a tool call")
        later = [*self.steps[1:], *(step for one in self.recover for step in one.steps)]
        retried = [one.tool for one in self.recover]
        if "navigate_candidate" in [*(step.tool for step in later), *retried]:
            raise ValueError("a candidate's id is good for one call, which must be the first")
        after_arriving = [*dropwhile(lambda step: step.tool not in ARRIVING, self.steps)]
        after_arriving += [s for one in self.recover if one.tool == "ask_human" for s in one.steps]
        if any(step.tool == "step" for step in after_arriving):
            raise ValueError("it must not step away from where the goal may have been confirmed")
        return self

    @property
    def all_steps(self) -> Iterator[Step]:
        yield from self.steps
        yield from (step for recovery in self.recover for step in recovery.steps)

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(name for step in self.all_steps for name in step.parameters))

    @property
    def required(self) -> list[str]:
        return [name for name in self.parameters if name not in OPTIONAL]

    def applies(self, facts: Collection[str]) -> bool:
        asks = any(step.tool == "ask_human" for step in self.steps)
        return all(holds(one, facts) for one in [*self.when, *["can_ask"] * asks])


class Library(Strict):
    format: Literal[1] = 1
    cards: list[Card] = Field(max_length=MOST_CARDS)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for name, count in Counter(card.name for card in self.cards).items():
            if count > 1:
                raise ValueError(f"{count} cards are named {name}")
        return self

    @property
    def by_name(self) -> dict[str, Card]:
        return {card.name: card for card in self.cards}


EMPTY = Library(cards=[])
