"""The workers of one run, and whoever watches their progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from evolife.bench import workers
from evolife.bench.job import Finished, Job, crashed_job, run_job
from evolife.bench.results import Results
from evolife.errors import Failure

T = TypeVar("T")
Done = TypeVar("Done")


@dataclass(frozen=True)
class Crew:
    size: int
    dask: str | None  # a scheduler's address, in place of local workers
    watch: Callable[[str, Iterable, int], Iterator]  # passes on what has a title and a total

    def finish(
        self, title: str, work: Callable[[T], Done], jobs: Iterable[T], total: int
    ) -> Iterator[tuple[T, Done | None]]:
        """In any order, and with None where a worker died."""
        if self.dask:
            finishing = workers.on_dask(work, jobs, self.dask)
        else:
            finishing = workers.locally(work, jobs, min(self.size, total))
        with closing(finishing):
            yield from self.watch(title, finishing, total)

    def finish_all(
        self, title: str, work: Callable[[T], Done], jobs: Sequence[T]
    ) -> Iterator[tuple[T, Done]]:
        """For work that nothing can do without."""
        for job, done in self.finish(title, work, jobs, len(jobs)) if jobs else ():
            if done is None:
                raise Failure("unavailable", "A worker process died. Run the same command again.")
            yield job, done

    def fill(
        self,
        title: str,
        results: Results,
        jobs: Iterable[Job],
        work: Callable[[Job], Finished] = run_job,
    ) -> None:
        for job, finished in self.finish(title, work, jobs, len(results.pending)):
            results.add(job, finished or crashed_job(job, "The worker process died."))
