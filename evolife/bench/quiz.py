"""The questions of the `memory` suite, asked with each life's memory and with parts of it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evolife.bench.crew import Crew
from evolife.bench.job import Job, Setup
from evolife.bench.living import live, morning, without
from evolife.bench.results import Results
from evolife.bench.scoring import Record
from evolife.bench.suites.lives import Life


def quiz(
    lives: Sequence[Life],
    conditions: Sequence[str],
    setup: Setup,
    crew: Crew,
    out: Path,
    keep_pictures: bool,
) -> list[Record]:
    alone = setup.model_copy(update={"guide": "off"})
    jobs = [
        Job(episode, alone, (condition,), keep_pictures, woke_at=morning(len(life.days)))
        for life in lives
        for episode in life.questions
        for condition in conditions
    ]
    files = {e.id: out / "memories" / f"{life.id}.db" for life in lives for e in life.questions}

    def remembering(job: Job) -> Job:
        return replace(job, memory=without(job.conditions[0], files[job.episode.id].read_bytes()))

    with Results(out, jobs) as results:
        begun = {files[line["id"]] for line in results.lines}  # so these are of the same run
        unlived = [(life, setup) for life in lives if files[life.questions[0].id] not in begun]
        for (life, _), memory in crew.finish_all("days before", live, unlived):
            (file := files[life.questions[0].id]).parent.mkdir(exist_ok=True)
            file.write_bytes(memory)
        crew.fill("questions", results, map(remembering, results.pending))
        return results.lines
