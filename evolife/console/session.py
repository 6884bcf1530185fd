"""Using a robot from Python: hand over a task, or call its tools one by one."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol, Self
from uuid import uuid4

from evolife.agent.results import Decision, Outcome
from evolife.agent.steering import Reply
from evolife.console.tasks import WELL, Progress
from evolife.errors import Failure

POLL = 0.1
OVER = "Your task is over, so that was not run. Start another first, if you mean to go on."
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
        self._task, self._cancels, self._may_begin = 0, 0, True

    def task(
        self,
        text: str,
        picture: bytes = b"",
        on_decision: Callable[[Decision], None] = lambda _: None,
        answer: Callable[[str], str | None] = lambda _: None,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> Outcome:
        """The robot's own planner does it. If `answer` gives None, others may still answer."""
        task = self._submit(text, picture, "")
        self._may_begin, reported, asked = True, 0, 0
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
            self.queue.cancel(task)

    def start(self, text: str, picture: bytes = b"") -> Reply:
        """Begins a task that you do by `call`, and gives its first look."""
        task = self._submit(text, picture, self._driver)
        try:
            return self._noted(self.queue.call(self._driver, "", ""))
        except Failure as failure:
            outcome = self.queue.progress(task).outcome
            self.queue.cancel(task)
            raise Failure(failure.status, outcome.summary if outcome else failure.message) from None

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Begins a task if you have none, unless your last was ended for you."""
        call = (self._driver, tool or "none", json.dumps(arguments))
        try:
            return self._noted(self.queue.call(*call))
        except Failure as failure:
            if failure.status != "not_found":
                raise
        if not self._may_begin:  # or a cancel, a halt or a spent budget would pass unnoticed
            raise Failure("invalid", OVER)
        first = self.start(BY_HAND)
        return first if first.ended else self._noted(self.queue.call(*call))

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
        """Any thread may call it."""
        self._cancels += 1
        with suppress(Failure):
            self.queue.cancel(self._task)

    def _submit(self, text: str, picture: bytes, driver: str) -> int:
        cancels = self._cancels
        self._let_go()
        self._task = self.queue.submit(text, picture, driver)
        if self._cancels != cancels:
            self.cancel()
            raise Failure("cancelled", "The task was cancelled.")
        return self._task

    def _noted(self, reply: Reply) -> Reply:
        self._may_begin = reply.ended and reply.status in WELL
        return reply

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
