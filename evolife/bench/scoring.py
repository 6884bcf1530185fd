"""One task's result, from the path that the robot truly drove."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evolife.agent.results import Outcome
from evolife.bench import metrics
from evolife.bench.tasks import Attempt, Task
from evolife.geometry import Array, densify, length
from evolife.sim.floorplan import FloorPlan

STEP = 0.25  # both paths are resampled to this for nDTW
Record = dict[str, Any]


def whole_path(tried: Attempt) -> Array:
    return np.vstack([tried.legs[0], *(leg[1:] for leg in tried.legs[1:])])


def score_task(
    plan: FloorPlan, task: Task, radius: float, tried: Attempt, leeway: float = math.inf
) -> Record:
    outcome, legs, submitted, path = tried.outcome, tried.legs, tried.submitted, whole_path(tried)
    stopped = outcome.status == "success"
    if len(task.stages) == 1:  # however the planner divided it, only the last stop counts
        legs, submitted = [path], int(stopped)

    stages, best_parts = [], []
    for number, names in enumerate(task.stages):
        leg = legs[number] if number < len(legs) else path[-1:]
        targets = plan.world.targets(names)
        best = plan.shortest_path(leg[0], targets, radius)
        best_parts.append(best := leg[:1] if best is None else best)
        arrived = number < submitted and bool(plan.arrived(leg[-1:], targets, radius)[0])
        stages.append({"success": arrived, "shortest": round(length(best), 3)})

    ends_there = bool(plan.arrived(path[-1:], targets, radius)[0])
    shortest = sum(stage["shortest"] for stage in stages)
    too_far = length(path) > leeway * max(shortest, metrics.NEARBY)
    fell = plan.falls(path)
    arrived = stopped and ends_there and all(stage["success"] for stage in stages)
    success = arrived and not too_far and not fell
    left = plan.shortest_path(path[-1], targets)
    reference = np.array(task.reference_path) if task.reference_path else np.vstack(best_parts)
    ever_there = bool(plan.arrived(path, targets, radius).any())
    cause = "drove_too_far" if too_far else _cause(outcome, ever_there, left is None)
    cause = "fell" if fell else cause
    return {
        "text": task.text,
        "stopped": stopped,
        "success": success,
        "oracle_success": ever_there,
        "spl": round(100 * metrics.spl(success, shortest, length(path)), 2),
        "ne": None if left is None else round(length(left), 3),
        "ndtw": round(100 * metrics.ndtw(densify(path, STEP), densify(reference, STEP)), 2),
        "shortest": shortest,
        "driven": round(length(path), 3),
        "falls": int(fell),
        "contacts": tried.contacts,
        "questions": outcome.questions,
        "decisions": outcome.decisions,
        "calls": outcome.calls,
        "tokens": outcome.tokens,
        "cost": outcome.cost,
        "cause": None if success else cause,
        "summary": outcome.summary,
        "stages": stages,
        "path": path.round(3).tolist(),
    }


def crashed_task(task: Task, start: Sequence[float], error: str) -> Record:
    counts = ("questions", "decisions", "calls", "tokens", "cost")
    zeros = dict.fromkeys(("spl", "ndtw", "driven", "falls", "contacts", *counts), 0)
    return {
        "text": task.text,
        **dict.fromkeys(("stopped", "success", "oracle_success"), False),
        **dict.fromkeys(("ne", "shortest", "seconds", "robot_seconds")),
        **zeros,
        "cause": "crashed",
        "summary": error,
        "stages": [{"success": False, "shortest": 0.0} for _ in task.stages],
        "path": [list(start[:2])],
    }


def _cause(outcome: Outcome, ever_there: bool, unreachable: bool) -> str:
    if unreachable:
        return "target_unreachable"
    if outcome.status != "success":
        return outcome.status
    return "passed_the_target" if ever_there else "stopped_elsewhere"
