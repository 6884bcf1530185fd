"""Using a robot from Python: hand over a task, or call its tools one by one."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol, Self
from uuid import uuid4

from evolife.agent.results import Decision, Outcome
from evolife.agent.steering import Reply
from evolife.console.tasks import Progress
from evolife.errors import Failure

POLL = 0.1
BY_HAND = "This is a session of tool calls."


class Queue(Protocol):
    """`Tasks`, in this process or over HTTP."""

    def submit(self, text: str, picture: bytes = b"", driver: str = "") -> int: ...

    def progress(self, task: int) -> Progress: ...

    def cancel(self, task: int) -> None: ...

    def call(self, driver: str, tool: str, arguments: str) -> Reply: ...

    def release(self, driver: str) -> None: ...

    def answer(self, question_id: int, text: str) -> None: ...

    def set_halt(self, on: bool) -> None: ...

    def tools(self) -> list[dict[str, Any]]: ...


class Session:
    """Use it in a `with` block, which ends whatever it began."""

    def __init__(
        self, queue: Queue, driver: str = "", on_close: Callable[[], None] = lambda: None
    ) -> None:
        self.queue, self._driver, self._on_close = queue, driver or uuid4().hex, on_close
        self._handed_over: int | None = None

    def task(
        self,
        text: str,
        picture: bytes = b"",
        on_decision: Callable[[Decision], None] = lambda _: None,
        answer: Callable[[str], str | None] = lambda _: None,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> Outcome:
        """The robot's own planner does it. If `answer` gives None, others may still answer."""
        self._let_go()
        self._handed_over = task = self.queue.submit(text, picture)
        reported = asked = 0
        try:
            while True:
                progress = self.queue.progress(task)
                for decision in progress.decisions[reported:]:
                    on_decision(decision)
                reported = len(progress.decisions)
                if progress.outcome:
                    return progress.outcome
                on_progress(progress)
                if (question := progress.question).id not in (0, asked):
                    asked = question.id
                    if said := answer(question.text):
                        self.answer(question.id, said)
                time.sleep(POLL)
        finally:
            self._handed_over = None
            self.queue.cancel(task)

    def start(self, text: str, picture: bytes = b"") -> Reply:
        """Begins a task that you do by `call`, and gives its first look."""
        self._let_go()
        task = self.queue.submit(text, picture, self._driver)
        try:
            return self.queue.call(self._driver, "", "")
        except Failure as failure:
            outcome = self.queue.progress(task).outcome
            self.queue.cancel(task)
            raise Failure(failure.status, outcome.summary if outcome else failure.message) from None

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Begins a task first, if you have none."""
        call = (self._driver, tool, json.dumps(arguments))
        try:
            return self.queue.call(*call)
        except Failure as failure:
            if failure.status != "not_found":
                raise
        first = self.start(BY_HAND)
        return first if first.ended else self.queue.call(*call)

    def answer(self, question_id: int, text: str) -> bool:
        """False if someone else was first."""
        try:
            self.queue.answer(question_id, text)
        except Failure as failure:
            if failure.status != "not_found":
                raise
            return False
        return True

    def halt(self, on: bool = True) -> None:
        self.queue.set_halt(on)

    def tools(self) -> list[dict[str, Any]]:
        return self.queue.tools()

    def cancel(self) -> None:
        self.queue.release(self._driver)
        if task := self._handed_over:
            self.queue.cancel(task)

    def _let_go(self) -> None:
        """Ends the task that it steers, if any, and takes its last reply out of the next's way."""
        self.queue.release(self._driver)
        with suppress(Failure):
            while not self.queue.call(self._driver, "none", "").ended:
                time.sleep(POLL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self.cancel()
        finally:
            self._on_close()
