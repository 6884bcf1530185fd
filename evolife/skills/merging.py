"""Finding sequences of calls as byte-pair encoding finds words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from evolife.skills.cards import MOST_STEPS, Step
from evolife.skills.runs import Act, Run

MOST_MERGES = 12
LEAST_TASKS = 2
Unit = list[Act]


def frequent_sequences(runs: Sequence[Run]) -> list[list[Step]]:
    """Each merge joins the most frequent pair of neighbours in the successful runs."""
    texts = [(run.task, [[act] for act in run.acts[1:]]) for run in runs if run.success]
    merges: list[list[Step]] = []
    while len(merges) < MOST_MERGES:
        tasks, known = defaultdict(list), {}
        for task, units in texts:
            for one, other in pairwise(units):
                if steps := _steps(one + other):
                    tasks[key := repr(steps)].append(task)
                    known[key] = steps
        common = [key for key, seen in tasks.items() if len(set(seen)) >= LEAST_TASKS]
        if not common:
            break
        best = known[max(common, key=lambda key: len(tasks[key]))]
        texts = [(task, _merged(units, best)) for task, units in texts]
        merges.append(best)
    # A merge hides its first two calls from later counts, though they may be a skill by themselves.
    starts = [steps[:n] for steps in merges for n in range(2, len(steps) + 1)]
    return list({repr(steps): steps for steps in starts}.values())


def _steps(acts: Unit) -> list[Step] | None:
    first, *rest = acts
    if len(acts) > MOST_STEPS or any(act.surprised for act in acts[:-1]) or rest[-1].status != "ok":
        return None
    if any(act.tool == "navigate_candidate" for act in rest):  # only a planner can choose one
        return None
    steps = [step for step in (first.as_step(), *(act.as_step(first) for act in rest)) if step]
    return steps if len(steps) == len(acts) else None


def _merged(units: list[Unit], steps: list[Step]) -> list[Unit]:
    merged = units[:1]
    for unit in units[1:]:
        if len(merged[-1]) + len(unit) == len(steps) and _steps(merged[-1] + unit) == steps:
            merged[-1] = merged[-1] + unit
        else:
            merged.append(unit)
    return merged
