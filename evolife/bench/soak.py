"""One robot and one memory file, day after day in one process, and what they use up."""

import gc
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from evolife.bench.job import Setup
from evolife.bench.living import morning
from evolife.bench.scoring import Record, score_task
from evolife.bench.suites.months import VISIT_SECONDS, Visit
from evolife.bench.tasks import EmbeddedStage, attempt
from evolife.errors import InputError
from evolife.memory.sites import read_sites
from evolife.sim.floorplan import REACH
from evolife.sim.person import SimulatedPerson

# Far below the defaults, so that they are met within the first weeks.
BUDGETS = {"picture_megabytes": 3.0, "trace_megabytes": 30.0}
MEMORY, TRACES, LOG = "memory.db", "traces", "robot.log"
WEEK = 7
SIZES = ("process_mb", "memory_mb", "traces_mb", "log_mb", "sites")


def soak(visits: Iterable[Visit], setup: Setup, folder: Path) -> Iterator[Record]:
    """A line for each visit."""
    paths = {"memory": str(folder / MEMORY), "traces": str(folder / TRACES)}
    config = setup.config.model_copy(update=paths | BUDGETS | {"ask_people": setup.guide != "off"})
    manner = setup.manner.model_copy(update={"confirms": setup.guide == "full"})
    with _logging_to(folder / LOG):
        for visit in visits:
            name = f"day-{visit.day + 1}/building-{visit.building + 1}"
            guide = partial(SimulatedPerson, manner=manner, seed=f"{setup.seed}/{name}")
            now, records = morning(visit.day) + visit.building * VISIT_SECONDS, []
            with setup.robot(visit.world, config, guide, now) as robot:
                for task in visit.tasks:
                    tried = attempt(EmbeddedStage(robot), task)
                    if tried.outcome.status == "unavailable":
                        raise InputError(tried.outcome.summary)
                    records.append(score_task(robot.simulator.plan, task, REACH, tried))
                sizes = _sizes(folder)
            del robot, tried
            gc.collect()  # a real robot's process has no robots of earlier days to collect
            yield {"id": name, "day": visit.day + 1, "tasks": records, **sizes}


def periods(lines: Sequence[Record]) -> list[Record]:
    """The first day, and then weeks that end on the last. Sizes are the largest in each."""
    last = lines[-1]["day"]
    spans = [(1, 1), *((max(end - WEEK + 1, 2), end) for end in range(last, 1, -WEEK))]
    rows = []
    for first, end in sorted(spans):
        own = [line for line in lines if first <= line["day"] <= end]
        tasks = [task for line in own for task in line["tasks"]]
        means = {key: np.mean([t[key] for t in tasks]) for key in ("spl", "questions", "decisions")}
        means = {"sr": 100 * np.mean([task["success"] for task in tasks]), **means}
        rows.append(
            {"first_day": first, "last_day": end, "tasks": len(tasks)}
            | {key: round(float(mean), 2) for key, mean in means.items()}
            | {"false_stops": sum(task["stopped"] and not task["success"] for task in tasks)}
            | {key: max(line[key] for line in own) for key in SIZES}
        )
    return rows


def _sizes(folder: Path) -> Record:
    """While the robot is awake, so that its write-ahead log counts."""
    kinds = {"memory_mb": f"{MEMORY}*", "traces_mb": f"{TRACES}/*/*", "log_mb": LOG}
    sizes = {key: sum(f.stat().st_size for f in folder.glob(glob)) for key, glob in kinds.items()}
    sizes["process_mb"] = psutil.Process().memory_info().rss
    megabytes = {key: round(size / 1e6, 2) for key, size in sizes.items()}
    return megabytes | {"sites": len(read_sites(folder / MEMORY))}


@contextmanager
def _logging_to(file: Path) -> Iterator[None]:
    handler = logging.FileHandler(file)
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.getLogger().removeHandler(handler)
        handler.close()
