"""A trace, cut down to what a learner reads."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evolife.agent.trace import FILE
from evolife.errors import InputError
from evolife.memory.records import SkillEnding
from evolife.skills.cards import GOAL, PARAMETERS, Step
from evolife.validation import explain, read_bytes

LARGEST_TRACE = 20_000_000


class Act(BaseModel):
    """One tool call, and the facts after it."""

    tool: str
    arguments: dict[str, Any]
    status: str
    skill: str
    goal: str
    facts: list[str]
    surprised: bool

    def is_call_of(self, step: Step, given: dict[str, Any]) -> bool:
        return step.tool == self.tool and step.filled(given, self.goal) == self.arguments

    def as_step(self, first: "Act | None" = None) -> Step | None:
        """As a card's first step, or as a later one. None if no card could hold it."""
        if self.tool not in PARAMETERS:
            return None
        arguments = dict(self.arguments)
        for name in PARAMETERS[self.tool]:
            value = self.arguments.get(name)
            if first is None or (value is not None and value == first.arguments.get(name)):
                arguments[name] = f"${name}"
            elif isinstance(value, str) and self.goal:
                arguments[name] = value.replace(self.goal, GOAL)
        try:
            return Step(tool=self.tool, arguments=arguments)
        except ValidationError:
            return None


class Use(BaseModel):
    name: str
    ending: SkillEnding


class Run(BaseModel):
    name: str
    task: tuple[str, str]  # the folder that its trace lies in, and its text
    planner: str
    success: bool  # by the robot's own word
    driven: float
    acts: list[Act]  # from the look that every task starts with
    uses: list[Use]

    def shows(self, steps: Sequence[Step]) -> bool:
        spans = (self.acts[n : n + len(steps)] for n in range(1, len(self.acts) - len(steps) + 1))
        return any(
            all(act.is_call_of(step, given_by(span)) for act, step in zip(span, steps, strict=True))
            for span in spans
        )


def given_by(acts: Sequence[Act]) -> dict[str, Any]:
    return {name: value for act in acts[::-1] for name, value in act.arguments.items()}


def trace_files(paths: Sequence[Path]) -> list[Path]:
    """Those that are named, and all that lie anywhere under a folder that is. The oldest first."""

    def within(path: Path) -> Iterator[Path]:
        if not path.exists():
            raise InputError(f"There is no {path}. Name a folder of traces.")
        yield from path.rglob(FILE) if path.is_dir() else [path]

    files = {file.resolve() for path in paths for file in within(path.expanduser())}
    return sorted(files, key=lambda file: (file.stat().st_mtime, file))


def read_run(file: Path) -> Run | None:
    """None if the task has not ended, or if no facts were recorded."""
    records: dict[str, list[Any]] = {"task": [], "decision": [], "skill": [], "outcome": []}
    for number, line in enumerate(read_bytes(file, LARGEST_TRACE).splitlines(), 1):
        try:
            if line.strip():
                record = json.loads(line)
                records.setdefault(record["kind"], []).append(record)
        except (KeyError, RecursionError, TypeError, ValueError):
            raise _damaged(file, f"line {number} is no record of a trace") from None
    if len(records["task"]) != 1 or len(records["outcome"]) > 1:
        raise _damaged(file, "it does not hold exactly one task")
    if not (records["outcome"] and any("facts" in one for one in records["decision"])):
        return None
    [task], [outcome], folder = records["task"], records["outcome"], file.parent
    try:
        if [one["number"] for one in records["decision"]] != [*range(len(records["decision"]))]:
            raise _damaged(file, "calls are missing from it")
        return Run(
            name=f"{folder.parent.name}/{folder.name}"[-200:],
            task=(str(folder.parent), task["text"]),
            planner=task["planner"],
            success=outcome["status"] == "success",
            driven=outcome["driven"],
            acts=records["decision"],
            uses=records["skill"],
        )
    except KeyError as error:
        raise _damaged(file, f"it lacks {error}") from None
    except ValidationError as error:
        raise _damaged(file, explain(error)) from None


def _damaged(file: Path, cause: str) -> InputError:
    return InputError(f"The trace {file} is damaged: {cause}. Move it away. Nothing was changed.")
