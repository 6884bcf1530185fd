"""Running jobs in local processes or on Dask. A job that kills its worker fails alone."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool

from evolife.bench.job import Finished, Job, crashed_job
from evolife.errors import InputError

Work = Callable[[Job], Finished]
Finishing = Generator[tuple[Job, Finished], None, None]
DIED = "The worker process died."
# One core a worker: with more, they only get in each other's way.
ONE_THREAD = {
    "LP_NUM_THREADS": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


def locally(work: Work, jobs: Sequence[Job], count: int) -> Finishing:
    """Each worker is a pool of its own, since a death takes all of a pool's jobs with it."""
    os.environ.update(ONE_THREAD)
    waiting = deque(jobs)
    running: dict[Future, tuple[Job, ProcessPoolExecutor]] = {}

    def feed(pool: ProcessPoolExecutor) -> None:
        if waiting:
            job = waiting.popleft()
            running[pool.submit(work, job)] = job, pool
        else:
            pool.shutdown()

    try:
        for _ in range(min(count, len(jobs))):
            feed(_one_worker())
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                try:
                    finished = future.result()
                except BrokenProcessPool:
                    finished, pool = crashed_job(job, DIED), _one_worker()
                feed(pool)
                yield job, finished
    finally:
        for process in multiprocessing.active_children():
            process.kill()


def _one_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _leave_signals_to_parent)


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def on_dask(work: Work, jobs: Sequence[Job], address: str) -> Finishing:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ModuleNotFoundError:
        raise InputError("--dask needs an extra. In a clone: pip install '.[dask]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        futures = {client.submit(work, job, pure=False): job for job in jobs}
        for future in as_completed(list(futures), loop=client.loop):
            job = futures.pop(future)
            try:
                yield job, future.result()
            except KilledWorker:
                yield job, crashed_job(job, DIED)
