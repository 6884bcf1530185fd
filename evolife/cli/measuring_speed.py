"""Running the benchmark of speed from the terminal."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path

from rich.table import Table

from evolife.bench.scoring import Record
from evolife.bench.speed.decision import time_decisions
from evolife.bench.speed.locate import time_locating
from evolife.bench.speed.recall import time_recall
from evolife.bench.speed.route import time_routes
from evolife.cli.bench import Common
from evolife.cli.measuring import conclude, crew_for
from evolife.mapping.ros_map import read_map
from evolife.validation import check_folder


def measure_speed(scenes: int, repeats: int, map_file: Path | None, common: Common) -> None:
    """One row after another, in a worker that has one thread, as a node does."""
    check_folder(common.out)
    if map_file:
        read_map(map_file)  # a bad one is refused before anything is timed
    fewer, seed = math.ceil(repeats / 2), common.seed
    jobs: list[Callable[[], list[Record]]] = [
        partial(time_locating, fewer, seed),
        partial(time_routes, repeats, seed, map_file),
        partial(time_recall, scenes, seed),
        partial(time_decisions, fewer, seed),
    ]
    finished = crew_for(replace(common, jobs=1)).finish_all("speed", call, jobs)
    rows = [row for _, rows in finished for row in rows]
    table = Table("", "Ours, ms", "Baseline, ms", "Ours over it", "Baseline")
    for row in rows:
        ours, theirs = row["ours_ms"], row["baseline_ms"]
        figures = (f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}")
        table.add_row(row["name"], *figures, row["baseline"])
    conclude(rows, table, common)
