"""Running a benchmark from the terminal: progress, the table and the files."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from evolife.bench.bench_report import COLUMNS, figure, write_bench_report
from evolife.bench.crew import Crew
from evolife.bench.episodes import Episode
from evolife.bench.gym import Gym
from evolife.bench.job import Job, Setup
from evolife.bench.results import Results
from evolife.bench.scoring import Record
from evolife.bench.summary import summarise
from evolife.cli import options
from evolife.cli.bench import Common
from evolife.cli.running import checked_config, probe
from evolife.config import PlannerConfig
from evolife.errors import InputError
from evolife.sim.conditions import load_conditions
from evolife.sim.person import Manner
from evolife.skills.cards import EMPTY
from evolife.skills.checking import read_library
from evolife.validation import check_folder

T = TypeVar("T")


def measure(
    title: str, episodes: list[Episode], common: Common, revisit: bool, also_alone: bool = False
) -> None:
    setup, out = set_up(common), common.out
    if also_alone and setup.guide == "off":
        raise InputError(f"{title} runs with and without the guide, so --guide cannot be off.")
    first = "alone" if setup.guide == "off" else "guided"
    runs = [(setup.model_copy(update={"guide": "off"}), ("alone",))] if also_alone else []
    jobs = [
        Job(episode, how, conditions, common.keep_pictures)
        for episode in episodes
        for how, conditions in [*runs, (setup, (first, "revisit")[: 1 + revisit])]
    ]
    check_folder(out)
    with Results(out, jobs) as results:
        crew_for(common).fill(title, results, results.pending)
        lines = results.lines
    rows = summarise(lines)
    write_bench_report(out / "report.html", f"EvoLife benchmark: {title}", episodes, lines, rows)
    conclude(rows, table_of(rows), common)


def conclude(rows: Sequence[Record], table: Table, common: Common) -> None:
    (common.out / "summary.json").write_text(text := json.dumps(rows, indent=2) + "\n")
    if common.as_json:
        print(text, end="")
    else:
        Console().print(table)
        if (report := common.out / "report.html").exists():
            print(f"Report: {report}")


def set_up(common: Common) -> Setup:
    shares = {
        "vague": common.guide_vague,
        "wrong": common.guide_wrong,
        "silent": common.guide_silent,
    }
    if not sum(shares.values()) <= 1 + 1e-9:
        raise InputError("The guide's vague, wrong and silent shares add up to more than 1.")
    guide_model = None
    if common.guide_model:
        url = common.guide_base_url or common.base_url or ""
        probe(guide_model := PlannerConfig(name="llm", model=common.guide_model, base_url=url))
    config = checked_config(
        options.planner_settings(common.planner, common.model, common.base_url)
        | options.budget_settings(common.max_decisions, common.max_metres, common.max_seconds)
        | options.price_settings(common.price_in, common.price_out, common.max_cost)
        | options.scene_settings(common.detector, common.furniture, common.furniture_folder)
        | {"meaning_model": ""}
    )
    return Setup(
        config=config,
        guide=common.guide.value,
        manner=Manner.model_validate(shares),
        guide_model=guide_model,
        seed=common.seed,
        camera=common.camera.value,
        conditions=load_conditions(common.conditions),
        skills=read_library(common.skills) if common.skills else EMPTY,
    )


def crew_for(common: Common) -> Crew:
    return Crew(common.jobs, common.dask, with_progress)


def gym_for(common: Common) -> Gym:
    if common.skills or common.guide != "full":
        raise InputError("This sets the skills and the guide itself. Leave those options out.")
    return Gym(set_up(common), crew_for(common), common.out, common.keep_pictures)


def with_progress(title: str, items: Iterable[T], total: int) -> Iterator[T]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True)) as bar:
        yield from bar.track(items, total, description=escape(title))


def table_of(rows: Sequence[Record]) -> Table:
    table = Table("Mean (95% interval)", *(f"{r['condition']}, {r['tasks']} tasks" for r in rows))
    for name, (heading, _) in COLUMNS.items():
        figures = [figure(row, name) for row in rows]
        table.add_row(heading, *(f"{v} [dim]({span})[/]" if span else v for v, span in figures))
    for name in ("false_successes", "falls", "contacts"):
        table.add_row(
            f"{name.replace('_', ' ').capitalize()}, in all", *(str(r[name]) for r in rows)
        )
    causes = ["\n".join(f"{n} {cause}" for cause, n in row["failures"].items()) for row in rows]
    table.add_row("Failures", *(text or "none" for text in causes))
    return table
