"""What a model that learns skills is shown, and reading its reply."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from evolife.agent.wording import defused
from evolife.skills.cards import FACTS, Card, Library, Step
from evolife.skills.edits import Edit
from evolife.skills.runs import Run

SYSTEM = Path(__file__).with_name("prompt.md").read_text().replace("@FACTS@", ", ".join(FACTS))
MOST_CALLS = 40  # shown of one run
PROPOSE = (
    "Runs, with [setbacks] and the facts that each call +gained or -lost. Turn what successful "
    "runs repeat into cards. Where runs of one task differ, find conditions and recoveries."
)
CONSOLIDATE = (
    "Sets of edits to that library. Make one set of them: drop repeats, reconcile conditions, "
    "and keep cards apart whose steps differ."
)
Messages = list[dict[str, Any]]


def to_propose(library: Library, runs: Sequence[Run]) -> Messages:
    tasks = list(dict.fromkeys(run.task for run in runs))
    lines = [
        f"Task {tasks.index(run.task) + 1}, {'success' if run.success else 'failure'}, "
        f"{run.driven:.0f} m: {'; '.join(_calls(run))}"
        for run in runs
    ]
    steps = {str(s): s for run in runs for act in run.acts[1:] if (s := act.as_step())}
    forms = [_json(step) for step in steps.values() if step.arguments]
    return _messages(library, ["Steps:", *forms, PROPOSE, *lines])


def to_consolidate(library: Library, proposals: Sequence[Sequence[Edit]]) -> Messages:
    return _messages(library, [CONSOLIDATE, *map(reply_of, proposals)])


def reply_of(edits: Sequence[Edit]) -> str:
    return f'{{"edits":[{",".join(map(_json, edits))}]}}'


def edits_in(reply: str) -> list[Any]:
    """What it wrote as edits. The whole reply stands for one if it holds no list of them."""
    text = reply.rpartition("</think>")[2]
    try:
        start = re.search(r'\{\s*"edits"', text)
        edits = json.JSONDecoder().raw_decode(text, start.start() if start else 0)[0]["edits"]
    except (LookupError, RecursionError, TypeError, ValueError):
        return [text]
    return edits if isinstance(edits, list) else [text]


def _messages(library: Library, lines: list[str]) -> Messages:
    text = "\n".join(["Library:", *([*map(_json, library.cards)] or ["empty"]), *lines])
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": defused(text)}]


def _calls(run: Run) -> Iterator[str]:
    yield " ".join(["start", *(f"+{fact}" for fact in run.acts[0].facts)])
    for number, (before, act) in enumerate(pairwise(run.acts), 1):
        if number == MOST_CALLS // 2 and len(run.acts) > MOST_CALLS:
            yield "..."
        if (
            MOST_CALLS // 2 <= number <= len(run.acts) - MOST_CALLS // 2
            and len(run.acts) > MOST_CALLS
        ):
            continue
        fixed = {"observe": "views", "step": "moves"}.get(act.tool) in act.arguments
        said = [str(act.as_step() or act.tool) if fixed else act.tool]
        said += [f"[{act.status}]"] * (act.status != "ok")
        said += [f"+{fact}" for fact in act.facts if fact not in before.facts]
        yield " ".join(said + [f"-{fact}" for fact in before.facts if fact not in act.facts])


def _json(value: Card | Edit | Step) -> str:
    unsaid: Any = {"evidence": True, "card": {"evidence"}}
    return value.model_dump_json(exclude=unsaid, exclude_defaults=True)
