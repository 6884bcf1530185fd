"""Finding recoveries: what the better runs of a task did after a setback, and the worse did not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import get_args

from evolife.skills.cards import Recovery, Setback
from evolife.skills.runs import Run

LONGEST_REMEDY = 3
LEAST_ADVANTAGE = 0.5  # half of what one failure that became a success gives
CALL_COST = 0.05


def recoveries(runs: Sequence[Run]) -> list[Recovery]:
    """The best for each tool and setback, with and without someone to ask."""
    rivals = defaultdict(list)
    for run in runs:
        rivals[run.task].append(run)
    advantages: dict[str, float] = defaultdict(float)
    known: dict[str, Recovery] = {}
    for run in runs:
        own = {repr(one): one for one in attempts(run)}
        known |= own
        for key, recovery in own.items():
            others = [one for one in rivals[run.task] if recovery not in attempts(one)]
            passive = [
                one for one in others if trigger(recovery) not in map(trigger, attempts(one))
            ]
            if others := passive or others:
                lead = _quality(run, others) - fmean(_quality(one, [run]) for one in others)
                advantages[key] += lead - CALL_COST * len(recovery.steps)
    best: dict[tuple[str, ...], Recovery] = {}
    for key in sorted(advantages, key=advantages.__getitem__):
        if advantages[key] >= LEAST_ADVANTAGE:
            best[trigger(known[key])] = known[key]
    return [best[key] for key in sorted(best)]


def trigger(recovery: Recovery) -> tuple[str, ...]:
    return recovery.tool, recovery.status, *recovery.when


def _quality(run: Run, others: Sequence[Run]) -> float:
    """SPL, with the shortest successful run in place of the shortest path."""
    least = min([run.driven, *(one.driven for one in others if one.success)])
    return run.success * max(least, 1.0) / max(run.driven, 1.0)


def attempts(run: Run) -> Iterator[Recovery]:
    """Each time that a call failed and was soon made again."""
    for at, failed in enumerate(run.acts):
        if failed.status not in get_args(Setback) or failed.tool == "navigate_candidate":
            continue
        later = run.acts[at + 1 : at + 2 + LONGEST_REMEDY]
        calls = [(act.tool, act.arguments) for act in later]
        if (failed.tool, failed.arguments) not in calls or not failed.as_step():
            continue
        between = later[: calls.index((failed.tool, failed.arguments))]
        steps = [step for act in between if (step := act.as_step(failed))]
        if len(steps) == len(between) and all(s.tool != "navigate_candidate" for s in steps):
            helped = "can_ask" if "can_ask" in failed.facts else "not can_ask"
            fields = {"tool": failed.tool, "status": failed.status, "when": [helped]}
            yield Recovery.model_validate(fields | {"steps": steps})
