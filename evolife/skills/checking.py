"""Cards from outside are checked against the real tools, so that none fails half-way for a typo."""

import json
from pathlib import Path
from typing import Any

from evolife.agent.tools import TOOLS
from evolife.errors import InputError
from evolife.skills.cards import Card, Library
from evolife.validation import read_bytes, validate

LARGEST_FILE = 1_000_000
SAMPLES = {"candidate": "C1", "object": "O1", "place": "P1", "scene": "S1", "at_most": 1.0}


def check_card(card: Card) -> None:
    for step in card.all_steps:
        given = {name: SAMPLES.get(name, "text") for name in step.parameters}
        source = f"the card {card.name} calls {step.tool} wrongly"
        validate(TOOLS[step.tool].arguments, step.filled(given, "goal"), source)


def parse_library(content: str | bytes, source: object) -> Library:
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        cause = getattr(error, "msg", None) or str(error)[:80]
        raise InputError(f"{source}{line}: damaged, or not JSON: {cause}.") from None
    if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > 1:
        raise InputError(f"{source} is from a newer EvoLife. Upgrade to read it.")
    library = validate(Library, data, f"{source} is not a skill library")
    try:
        for card in library.cards:
            check_card(card)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return library


def read_library(path: Path) -> Library:
    return parse_library(read_bytes(path, LARGEST_FILE), path)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a key is set twice")
    return fields
