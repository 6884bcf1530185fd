"""A benchmark's HTML report: its table, its plots and every episode's route."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evolife.bench.episodes import Episode
from evolife.bench.report import COLOURS, templates
from evolife.bench.scoring import Record
from evolife.sim.floorplan import FloorPlan

COLUMNS = {
    "sr": ("SR", 1),
    "osr": ("OSR", 1),
    "spl": ("SPL", 1),
    "ne": ("NE, m", 2),
    "ndtw": ("nDTW", 1),
    "episode_sr": ("Whole episodes", 1),
    "isr": ("ISR", 1),
    "csr": ("CSR", 1),
    "cgt": ("CGT", 1),
    "questions": ("Questions", 2),
    "decisions": ("Decisions", 1),
    "calls": ("Tool calls", 1),
    "robot_seconds": ("Robot time, s", 0),
    "seconds": ("Computer time, s", 1),
    "tokens": ("Tokens", 0),
    "cost": ("Cost", 4),
}


def figure(row: Record, name: str) -> tuple[str, str]:
    """A mean and its interval, as text."""
    if row[name] is None:
        return "-", ""
    value, low, high = (f"{x:.{COLUMNS[name][1]}f}" for x in (row[name], *row["intervals"][name]))
    return value, "" if low == high else f"{low} to {high}"


def write_bench_report(
    path: Path,
    title: str,
    episodes: Sequence[Episode],
    lines: Sequence[Record],
    rows: list[Record],
    families: Sequence[Record] = (),
    skills: Record | None = None,
) -> None:
    colours = {row["condition"]: COLOURS[n % len(COLOURS)] for n, row in enumerate(rows)}
    plans: dict[int, FloorPlan] = {}  # episodes that share rooms share one drawing of them
    shown = []
    for episode in episodes:
        key = id(episode.world.rooms)
        plans[key] = plans.get(key) or FloorPlan(episode.world)
        own = [line for line in lines if line["id"] == episode.id]
        names = [name for task in episode.tasks for stage in task.stages for name in stage]
        tasks = [task for line in own for task in line["tasks"]]
        shown.append(
            {
                "id": episode.id,
                "floor": list(plans).index(key),
                "plan": plans[key],
                "targets": episode.world.targets(names),
                "lines": own,
                "worst": min(task["spl"] for task in tasks),
            }
        )
    dots = [
        (colours[line["condition"]], line["id"], task)
        for line in lines
        for task in line["tasks"]
        if task["shortest"] is not None
    ]
    environment = templates()
    environment.filters["thinned"] = lambda path: np.array([*path[::4], path[-1]])
    page = environment.get_template("bench.html").render(
        title=title,
        rows=rows,
        families=families,
        skills=skills,
        columns=COLUMNS,
        figure=figure,
        colours=colours,
        plans=list(plans.values()),
        episodes=sorted(shown, key=lambda episode: episode["worst"]),
        dots=dots,
        longest=5 * (1 + max((task["shortest"] for _, _, task in dots), default=0) // 5),
    )
    path.write_text(page, encoding="utf-8", errors="replace")
