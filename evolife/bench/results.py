"""A run's folder: results as they come in, so that an interrupted run can resume."""

import fcntl
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import evolife
from evolife.bench.episodes import Episode
from evolife.bench.job import Finished, Job
from evolife.bench.scoring import Record
from evolife.errors import InputError


class Results:
    def __init__(self, folder: Path, jobs: Sequence[Job]) -> None:
        self._folder, self._jobs = folder, jobs
        self._path = folder / "results.jsonl"
        self._lock = (folder / "run.json").open("a+")
        try:
            self._claim()
            self._lines = {(line["id"], line["condition"]): line for line in self._read()}
        except InputError:
            self._lock.close()
            raise
        self._rewrite()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._rewrite()
        self._lock.close()

    @property
    def lines(self) -> list[Record]:
        """Of the finished jobs, in the order of the jobs, whichever finished first."""
        done = [job for job in self._jobs if self._has(job)]
        return [self._lines[job.episode.id, name] for job in done for name in job.conditions]

    @property
    def pending(self) -> list[Job]:
        return [job for job in self._jobs if not self._has(job)]

    def add(self, job: Job, finished: Finished) -> None:
        for (visit, task, name), content in finished.traces.items():
            file = self._folder / "traces" / trace_name(job, visit, task) / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        with self._path.open("a") as results:
            results.write(_text(finished.lines))
        self._lines.update({(line["id"], line["condition"]): line for line in finished.lines})

    def _has(self, job: Job) -> bool:
        return all((job.episode.id, name) in self._lines for name in job.conditions)

    def _claim(self) -> None:
        """Refuses a folder that is in use, or whose results would not mix with ours."""
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another run is writing to {self._folder}.") from None
        digest = hashlib.sha256()
        for source in sorted(Path(evolife.__file__).parent.rglob("*")):
            if source.suffix in (".py", ".md"):
                digest.update(source.read_bytes())
        for job in self._jobs:
            digest.update(repr((job.episode, job.setup, job.conditions)).encode())
        settings = self._jobs[-1].setup.model_dump(
            exclude={"config": {"planner": {"base_url"}}, "guide_model": {"base_url"}}
        )
        run = json.dumps({"settings": settings, "digest": digest.hexdigest()}, indent=2)
        self._lock.seek(0)
        if self._lock.read() != run and self._path.exists() and self._path.stat().st_size:
            raise InputError(
                f"{self._folder} holds results of other episodes, settings or code. "
                "Name another folder."
            )
        self._lock.truncate(0)
        self._lock.write(run)
        self._lock.flush()

    def _read(self) -> list[Record]:
        *whole, _cut_short = self._path.read_text().split("\n") if self._path.exists() else [""]
        try:
            return [json.loads(line) for line in whole]
        except ValueError:
            raise InputError(f"{self._path} is damaged. Name another folder.") from None

    def _rewrite(self) -> None:
        draft = self._path.with_suffix(".tmp")
        draft.write_text(_text(self.lines))
        draft.replace(self._path)


def trace_name(job: Job, visit: int, task: int) -> str:
    return f"{folder_name(job.episode)}/{job.conditions[visit - 1]}-{task}"


def folder_name(episode: Episode) -> str:
    """An id is any text, so it is cut down to a safe name, and a hash keeps names apart."""
    safe = re.sub(r"[^\w-]", "-", episode.id, flags=re.ASCII)[:80]
    return f"{safe}-{hashlib.sha256(ascii(episode.id).encode()).hexdigest()[:6]}"


def _text(lines: Sequence[Record]) -> str:
    return "".join(json.dumps(line) + "\n" for line in lines)
