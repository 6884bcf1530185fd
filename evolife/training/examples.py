"""A dataset's files, and judging what a model replies to an example."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from evolife.agent.llm.dialects import read
from evolife.agent.tools import TOOLS
from evolife.endpoint import Reply
from evolife.errors import InputError
from evolife.skills.cards import Library
from evolife.skills.edits import sifted
from evolife.skills.prompting import edits_in
from evolife.skills.runs import Run
from evolife.validation import Strict, validate

PARTS = ("oracle", "contrast", "distillation", "unseen")
Kind = Literal["generate", "edit", "consolidate", "contrast", "write", "query", "act"]


class Said(Strict):
    role: Literal["system", "user", "assistant"]
    content: str


class Example(Strict):
    kind: Kind
    messages: list[Said] = Field(min_length=2)  # the last is the reply to learn
    library: Library | None = None  # what edits are judged by, in the unseen part
    runs: list[Run] = []

    @classmethod
    def of(cls, kind: Kind, prompt: list[dict[str, Any]], reply: str, **more: Any) -> "Example":
        messages = [*prompt, {"role": "assistant", "content": reply}]
        return cls.model_validate({"kind": kind, "messages": messages, **more})

    def judge(self, reply: str) -> tuple[int, int]:
        """How many of the edits or calls in a reply are valid, and how many there are."""
        if self.library is None:
            return int(_is_a_valid_call(reply)), 1
        edits = edits_in(reply)
        return len(sifted(self.library, edits, self.runs).edits), max(len(edits), 1)


def _is_a_valid_call(reply: str) -> bool:
    call = read(Reply({"content": reply})).call
    try:
        TOOLS[call.tool].arguments.model_validate(call.arguments)
    except (KeyError, ValidationError):
        return False
    return not call.problem


def write_part(folder: Path, part: str, examples: Iterable[Example]) -> None:
    with (draft := folder / f"{part}.tmp").open("w", encoding="utf-8") as file:
        file.writelines(one.model_dump_json(exclude_defaults=True) + "\n" for one in examples)
    draft.replace(folder / f"{part}.jsonl")


def read_dataset(folder: Path) -> dict[str, list[Example]]:
    return {part: _read_part(folder / f"{part}.jsonl") for part in PARTS}


def _read_part(path: Path) -> list[Example]:
    examples = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    examples.append(validate(Example, json.loads(line), f"{path}, line {number}"))
            except (RecursionError, ValueError):
                raise InputError(f"{path}, line {number}: damaged, or not JSON.") from None
    if not examples:
        raise InputError(f"{path} holds no examples. Build the dataset from more tasks.")
    return examples
