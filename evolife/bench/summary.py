"""Results to one row of means and 95% intervals for each condition."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from evolife.bench import metrics
from evolife.bench.scoring import Record

RATES = {"sr": "success", "osr": "oracle_success"}
MEANS = (
    "spl",
    "ne",
    "ndtw",
    "questions",
    "decisions",
    "calls",
    "seconds",
    "robot_seconds",
    "tokens",
    "cost",
)
SETTINGS = ("planner", "model", "detector", "guide", "radius", "seed", "defects")


def summarise(lines: Sequence[Record]) -> list[Record]:
    conditions = dict.fromkeys(line["condition"] for line in lines)
    return [_row([line for line in lines if line["condition"] == name]) for name in conditions]


def summarise_families(lines: Sequence[Record]) -> list[Record]:
    return [
        {"family": family} | row
        for family in dict.fromkeys(line["family"] for line in lines)
        for row in summarise([line for line in lines if line["family"] == family])
    ]


def _row(lines: Sequence[Record]) -> Record:
    tasks = [task for line in lines for task in line["tasks"]]
    values: Record = {}
    intervals: Record = {}

    def rate(name: str, outcomes: Sequence[bool]) -> None:
        values[name] = round(100 * fmean(outcomes), 2)
        intervals[name] = [round(100 * x, 2) for x in metrics.wilson(sum(outcomes), len(outcomes))]

    def mean(name: str, episodes: Sequence[Sequence[float | None]]) -> None:
        known = [[value for value in episode if value is not None] for episode in episodes]
        known = [episode for episode in known if episode]
        values[name] = round(fmean(v for episode in known for v in episode), 4) if known else None
        intervals[name] = [round(x, 4) for x in metrics.bootstrap(known)] if known else None

    for name, key in RATES.items():
        rate(name, [task[key] for task in tasks])
    rate("episode_sr", [all(task["success"] for task in line["tasks"]) for line in lines])
    for name in MEANS:
        mean(name, [[task[name] for task in line["tasks"]] for line in lines])
    staged = [_stage_scores(line) for line in lines]
    for name in ("isr", "csr", "cgt"):
        mean(name, [[100 * scores[name]] for scores in staged])

    first = lines[0]
    return {
        "condition": first["condition"],
        "episodes": len(lines),
        "tasks": len(tasks),
        **values,
        "false_successes": sum(task["stopped"] and not task["success"] for task in tasks),
        "falls": sum(task["falls"] for task in tasks),
        "contacts": sum(task["contacts"] for task in tasks),
        "intervals": intervals,
        "failures": dict(Counter(task["cause"] for task in tasks if task["cause"]).most_common()),
        **{name: first[name] for name in SETTINGS},
    }


def _stage_scores(line: Record) -> dict[str, float]:
    """The stages of an episode are those of all of its tasks, in order."""
    stages = [stage for task in line["tasks"] for stage in task["stages"]]
    done = [stage["success"] for stage in stages]
    lengths = [max(stage["shortest"], metrics.NEARBY) for stage in stages]
    return {"isr": metrics.isr(done), "csr": metrics.csr(done), "cgt": metrics.cgt(done, lengths)}
