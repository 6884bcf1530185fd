"""Two runs of the same tasks, set against each other task for task."""

from collections.abc import Sequence
from statistics import fmean

from evolife.bench import metrics
from evolife.bench.scoring import Record

FIGURES = ("sr", "spl", "decisions", "calls", "questions")
MORE_CALLS = 1.25  # times
MORE_QUESTIONS = 0.25  # a task
NOISE = {"sr": 0.0, "spl": 0.05}  # one more look can change a route by a few centimetres


def means(lines: Sequence[Record]) -> Record:
    return _means([task for line in lines for task in line["tasks"]])


def harm(before: Sequence[Record], after: Sequence[Record]) -> str:
    """How the second run is worse, if it is. A task that is saved may take more calls."""
    if any(task["cause"] == "crashed" for line in (*before, *after) for task in line["tasks"]):
        return "a task crashed"
    old, new = means(before), means(after)
    limits = {"questions": old["questions"] + MORE_QUESTIONS}
    if new["sr"] <= old["sr"]:
        limits |= {"decisions": old["decisions"], "calls": MORE_CALLS * old["calls"]}
    worse = [name for name, noise in NOISE.items() if new[name] < old[name] - noise]
    worse += [name for name, limit in limits.items() if new[name] > limit]
    return ", ".join(f"{name} went from {old[name]:.2f} to {new[name]:.2f}" for name in worse)


def compared(before: Sequence[Record], after: Sequence[Record]) -> Record:
    pairs = [
        (line["id"], old, new)
        for line, other in zip(before, after, strict=True)
        for old, new in zip(line["tasks"], other["tasks"], strict=True)
    ]
    both = [(old, new) for _, old, new in pairs if old["success"] and new["success"]]
    changes = {
        name: [[float(new[name]) - float(old[name])] for _, old, new in pairs]
        for name in FIGURES[1:]
    }
    return {
        "recovered": [name for name, old, new in pairs if new["success"] > old["success"]],
        "regressed": [name for name, old, new in pairs if new["success"] < old["success"]],
        "change_intervals": {
            name: [round(end, 2) for end in metrics.bootstrap(values)]
            for name, values in changes.items()
        },
        "both_succeeded": {"tasks": len(both)}
        | dict(zip(("without", "with"), map(_means, zip(*both, strict=True)), strict=False)),
    }


def _means(tasks: Sequence[Record]) -> Record:
    values = [task | {"sr": 100 * task["success"]} for task in tasks]
    return {name: round(fmean(task[name] for task in values), 4) for name in FIGURES}
