"""Ending a task early, from another thread or by its deadline."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from evolife.errors import Failure

POLL_SECONDS = 0.02
T = TypeVar("T")


class Cancel:
    def __init__(self, when: Callable[[], bool] = lambda: False) -> None:
        self._requested, self._when = threading.Event(), when
        self._deadline = math.inf
        self.cause: Failure | None = None

    def request(self, cause: Failure | None = None) -> None:
        """`cause` says why, if the one who began the work did not ask for its end."""
        self.cause = self.cause or cause
        self._requested.set()

    def expire_in(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    @property
    def due(self) -> bool:
        return self._requested.is_set() or self._when() or time.monotonic() > self._deadline

    def check(self) -> None:
        if self.cause:
            raise Failure(self.cause.status, self.cause.message)
        if self._requested.is_set() or self._when():
            raise Failure("cancelled", "The task was cancelled.")
        if self.due:
            raise Failure("out_of_time", "The task used up its time.")

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self.check()
            time.sleep(POLL_SECONDS)

    def wait_for(self, work: Callable[[], T], limit: float = math.inf) -> T:
        """Runs a call that cannot be interrupted, and abandons it if the task ends first."""
        self.check()
        until = time.monotonic() + limit
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([future], POLL_SECONDS).done:
            self.check()
            if time.monotonic() > until:
                raise TimeoutError
        return future.result()
