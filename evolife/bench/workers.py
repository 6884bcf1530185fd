"""Running jobs in local processes or on Dask. A job that kills its worker fails alone."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from evolife.errors import InputError

Job = TypeVar("Job")
Done = TypeVar("Done")
Finishing = Generator[tuple[Job, Done | None], None, None]  # None if the worker died
# One core a worker: with more, they only get in each other's way.
ONE_THREAD = {
    "LP_NUM_THREADS": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


def locally(work: Callable[[Job], Done], jobs: Iterable[Job], count: int) -> Finishing[Job, Done]:
    """Each worker is a pool of its own, since a death takes all of a pool's jobs with it."""
    os.environ.update(ONE_THREAD)
    waiting = iter(jobs)
    running: dict[Future, tuple[Job, ProcessPoolExecutor]] = {}

    def feed(pool: ProcessPoolExecutor) -> None:
        if (job := next(waiting, None)) is not None:
            running[pool.submit(work, job)] = job, pool
        else:
            pool.shutdown()

    try:
        for _ in range(count):
            feed(_one_worker())
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                try:
                    finished = future.result()
                except BrokenProcessPool:
                    finished, pool = None, _one_worker()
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


def on_dask(work: Callable[[Job], Done], jobs: Iterable[Job], address: str) -> Finishing[Job, Done]:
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
                yield job, None
