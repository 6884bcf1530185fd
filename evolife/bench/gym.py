"""Running trials with one skill library or another. What has been run is not run again."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from evolife.bench.crew import Crew
from evolife.bench.executors import improvisations, run_oracle
from evolife.bench.job import Finished, Job, Setup, run_job
from evolife.bench.living import live, morning
from evolife.bench.results import Results, folder_name
from evolife.bench.scoring import Record
from evolife.bench.suites.troubles import Trial
from evolife.skills.cards import EMPTY, Library
from evolife.skills.runs import Run, read_run, trace_files
from evolife.validation import check_folder


class Gym:
    def __init__(self, setup: Setup, crew: Crew, out: Path, keep_pictures: bool) -> None:
        self._setup, self.crew, self._out, self._keep_pictures = setup, crew, out, keep_pictures
        self._memories: dict[str, bytes] = {}
        check_folder(out)

    def score(self, name: str, trials: Sequence[Trial], library: Library) -> list[Record]:
        return self._scored(name, trials, library)[1]

    def cards_used(self, name: str, trials: Sequence[Trial], library: Library) -> set[str]:
        return {
            use.name for run in _runs(self._scored(name, trials, library)[0]) for use in run.uses
        }

    def practise(self, name: str, trials: Sequence[Trial], library: Library) -> list[Run]:
        """Each task is done as usual and, if a drive failed, again with other remedies."""
        folder, _ = self._run(name, library, [(t, self._job(t, library, "usual")) for t in trials])
        runs, again = _runs(folder), []
        usual = {run.task[0]: run for run in runs}
        for trial in trials:
            run = usual.get(folder_name(trial.episode))
            for number, chancy in enumerate(improvisations(library, run) if run else (), 1):
                again.append((trial, self._job(trial, chancy, f"improvising-{number}")))
        return runs + (_runs(self._run(f"{name}-again", library, again)[0]) if again else [])

    def demonstrate(self, name: str, trials: Sequence[Trial]) -> list[Run]:
        jobs = [(trial, self._job(trial, EMPTY, "oracle")) for trial in trials]
        return _runs(self._run(name, EMPTY, jobs, run_oracle)[0])

    def jobs(self, trials: Sequence[Trial]) -> list[Job]:
        return self._remembering([(trial, self._job(trial, EMPTY, "usual")) for trial in trials])

    def _scored(
        self, name: str, trials: Sequence[Trial], library: Library
    ) -> tuple[Path, list[Record]]:
        condition = "with" if library.cards else "without"
        return self._run(name, library, [(t, self._job(t, library, condition)) for t in trials])

    def _job(self, trial: Trial, library: Library, condition: str) -> Job:
        setup = self._setup.model_copy(update={"skills": library})
        if trial.company == "nobody":
            setup.guide = "off"
        elif trial.company == "silent":
            setup.manner = setup.manner.model_copy(update={"silent": 1.0})
        return Job(trial.episode, setup, (condition,), self._keep_pictures, b"", morning(1))

    def _run(
        self,
        name: str,
        library: Library,
        jobs: Sequence[tuple[Trial, Job]],
        work: Callable[[Job], Finished] = run_job,
    ) -> tuple[Path, list[Record]]:
        digest = hashlib.sha256(library.model_dump_json().encode()).hexdigest()[:8]
        check_folder(folder := self._out / "runs" / f"{name}-{digest}")
        with Results(folder, [job for _, job in jobs]) as results:
            if pending := {job.key for job in results.pending}:
                ready = self._remembering([pair for pair in jobs if pair[1].key in pending])
                self.crew.fill(f"{name}, {len(library.cards)} cards", results, ready, work)
            return folder, results.lines

    def _remembering(self, jobs: Sequence[tuple[Trial, Job]]) -> list[Job]:
        lives = {trial.yesterday.id: trial.yesterday for trial, _ in jobs if trial.yesterday}
        tours = [(life, self._setup) for name, life in lives.items() if name not in self._memories]
        for (life, _), memory in self.crew.finish_all("tours", live, tours):
            self._memories[life.id] = memory
        return [
            replace(job, memory=self._memories[trial.yesterday.id]) if trial.yesterday else job
            for trial, job in jobs
        ]


def _runs(folder: Path) -> list[Run]:
    """Runs of one episode are of one task, whichever folder they lie in."""
    runs = filter(None, map(read_run, sorted(trace_files([folder]))))
    return [run.model_copy(update={"task": (Path(run.task[0]).name, run.task[1])}) for run in runs]
