"""Running the benchmark of memory from the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rich.table import Table

from evolife.bench.bench_report import figure, write_bench_report
from evolife.bench.job import Job, Setup
from evolife.bench.living import CONDITIONS, live, morning, without
from evolife.bench.results import Results
from evolife.bench.scoring import Record
from evolife.bench.suites.lives import Life, lives
from evolife.bench.summary import summarise, summarise_families
from evolife.cli.bench import Common
from evolife.cli.measuring import all_of, conclude, run_jobs, set_up
from evolife.cli.running import check_folder


def measure_memory(tasks: int, ablations: bool, common: Common) -> None:
    setup, out = set_up(common), common.out
    check_folder(out)
    drawn, alone = lives(tasks, common.seed), setup.model_copy(update={"guide": "off"})
    conditions = CONDITIONS if ablations else CONDITIONS[:2]
    jobs = [
        Job(episode, alone, (condition,), common.keep_pictures, woke_at=morning(len(life.days)))
        for life in drawn
        for episode in life.questions
        for condition in conditions
    ]
    files = {e.id: out / "memories" / f"{life.id}.db" for life in drawn for e in life.questions}
    with Results(out, jobs) as results:
        begun = {files[line["id"]] for line in results.lines}  # so these are of the same run
        unlived = [life for life in drawn if files[life.questions[0].id] not in begun]
        _live(unlived, setup, files, common)
        run_jobs("questions", results, _with_memories(results.pending, files), common)
        lines = results.lines
    rows, episodes = summarise_families(lines), [e for life in drawn for e in life.questions]
    title = "EvoLife benchmark: memory"
    write_bench_report(out / "report.html", title, episodes, lines, summarise(lines), rows)
    conclude(rows, _table(rows, conditions), common)


def _live(unlived: Sequence[Life], setup: Setup, files: dict[str, Path], common: Common) -> None:
    jobs = [(life, setup) for life in unlived]
    for (life, _), memory in all_of("days before", live, jobs, common):
        (file := files[life.questions[0].id]).parent.mkdir(exist_ok=True)
        file.write_bytes(memory)


def _with_memories(jobs: Sequence[Job], files: dict[str, Path]) -> Iterator[Job]:
    for job in jobs:
        yield replace(job, memory=without(job.conditions[0], files[job.episode.id].read_bytes()))


def _table(rows: Sequence[Record], conditions: Sequence[str]) -> Table:
    table = Table("SR", *conditions)
    for first in range(0, len(rows), len(conditions)):
        family = rows[first : first + len(conditions)]
        title = f"{family[0]['family']}, {family[0]['tasks']} tasks"
        table.add_row(title, *(figure(row, "sr")[0] for row in family))
    return table
