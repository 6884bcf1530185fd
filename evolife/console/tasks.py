"""The queue of tasks. One runs at a time, and a client that steers has the robot to itself."""

import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

from evolife.agent.llm.schemas import described
from evolife.agent.results import Decision, Outcome
from evolife.agent.steering import Reply
from evolife.cancel import Cancel
from evolife.console.history import History
from evolife.console.robot import Robot
from evolife.errors import Failure, InputError, halted
from evolife.help.desk import Question
from evolife.jpeg import check_picture
from evolife.words import check_task

MOST_QUEUED, MOST_KEPT = 50, 100
POLL = 0.05
SETTLE = 1.0  # seconds for which a robot may still seem busy with a task that has ended
ENDING = 10.0
WELL = ("success", "gave_up")
State = Literal["waiting", "held", "running", "ended"]


@dataclass
class Progress:
    id: int
    text: str
    state: State = "waiting"
    decisions: list[Decision] = field(default_factory=list)
    outcome: Outcome | None = None
    question: Question = Question()


@dataclass
class _Job:
    progress: Progress
    picture: bytes
    driver: str
    cancel: Cancel = field(default_factory=Cancel)


class Tasks:
    """After a halt, a cancel or a fault, what waits is held, so the robot stands until told."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._ids = robot, count(1)
        self._jobs: dict[int, _Job] = {}
        self._lock = threading.RLock()
        self._worker: threading.Thread | None = None
        self._halting, self._history = ThreadPoolExecutor(1), History(robot.config.traces)
        self._release = self._halting.submit(lambda: None)

    def submit(self, text: str, picture: bytes = b"", driver: str = "") -> int:
        job = _Job(Progress(next(self._ids), check_task(text)), check_picture(picture), driver)
        deadline = time.monotonic() + SETTLE
        while driver and self._taken() and time.monotonic() < deadline:
            time.sleep(POLL)
        with self._lock:
            if driver and self._taken():
                raise Failure("unavailable", "Someone else is driving the robot. Try again later.")
            if len(self._in("waiting", "held")) >= MOST_QUEUED:
                raise Failure("invalid", f"The queue is full, with {MOST_QUEUED} tasks.")
            for old in self._in("ended")[:-MOST_KEPT]:
                del self._jobs[old.progress.id]
            self._enqueue(job)
        return job.progress.id

    def resume(self, task: int) -> None:
        with self._lock:
            if (job := self._job(task)).progress.state == "held":
                self._enqueue(job)

    def cancel(self, task: int) -> None:
        with self._lock:
            (job := self._job(task)).cancel.request()
            if job.progress.state in ("waiting", "held"):
                _end(job, "cancelled", "The task was cancelled before it began.")

    def cancel_current(self) -> None:
        self.hold()
        for job in self._in("running"):
            job.cancel.request()
        self._robot.cancel()

    def hold(self) -> None:
        with self._lock:
            for job in self._in("waiting"):
                job.progress.state = "held"

    def end_current(self) -> None:
        """Returns once it has ended."""
        self.cancel_current()
        deadline = time.monotonic() + ENDING
        while self._robot.busy and time.monotonic() < deadline:
            time.sleep(POLL)

    def request_halt(self, on: bool) -> Future[None]:
        """It never waits. Halts and releases take effect in order, on a thread of their own."""
        if on:
            self.hold()
            if not self._release.done():  # the halt must wait for it, and the task need not
                self.cancel_current()
        request = self._halting.submit(self._robot.set_halt, on)
        self._release = self._release if on else request
        return request

    def set_halt(self, on: bool) -> None:
        self.request_halt(on).result()

    def progress(self, task: int) -> Progress:
        progress = self._job(task).progress
        question = self._robot.question if progress.state == "running" else Question()
        return replace(progress, decisions=list(progress.decisions), question=question)

    def queue(self) -> list[Progress]:
        return [job.progress for job in self._in("waiting", "held")]

    def last_refusal(self) -> str:
        """Why the latest task did not even begin. It has left no trace that would say."""
        outcomes = [job.progress.outcome for job in self._in("running", "ended")[-1:]]
        return "".join(o.summary for o in outcomes if o and not o.trace and o.status != "cancelled")

    def call(self, driver: str, tool: str, arguments: str) -> Reply:
        return self._robot.call(driver, tool, arguments, self._robot.config.budget.seconds + 60)

    def release(self, driver: str) -> None:
        for job in self._in("waiting", "held", "running"):
            if job.driver == driver:
                self.cancel(job.progress.id)

    def answer(self, question_id: int, text: str) -> None:
        if not text.strip():
            raise Failure("invalid", "The answer is empty.")
        if not question_id or question_id != self._robot.question.id:
            raise Failure("not_found", "That question is no longer open.")
        self._robot.answer(question_id, text)

    def tools(self) -> list[dict[str, Any]]:
        return described(self._robot.tools)

    def close(self) -> None:
        self.hold()
        for job in self._in("running"):
            job.cancel.request()
        if worker := self._worker:
            worker.join(5)

    def _taken(self) -> bool:
        return self._robot.busy or bool(self._in("waiting", "running"))

    def _in(self, *states: State) -> list[_Job]:
        with self._lock:
            return [job for job in self._jobs.values() if job.progress.state in states]

    def _job(self, task: int) -> _Job:
        if job := self._jobs.get(task):
            return job
        raise Failure("not_found", "There is no such task. The console may have restarted.")

    def _enqueue(self, job: _Job) -> None:
        if self._robot.halted:
            raise halted()
        job.progress.state, self._jobs[job.progress.id] = "waiting", job
        if self._worker is None:
            self._worker = threading.Thread(target=self._work, daemon=True)
            self._worker.start()

    def _work(self) -> None:
        free = True
        while True:
            with self._lock:
                behind_another, free = not free, not self._robot.busy
                if self._robot.halted or (behind_another and free and not self._ended_well()):
                    self.hold()
                if not (waiting := self._in("waiting")):
                    self._worker = None
                    return
                if free:
                    waiting[0].progress.state = "running"
            self._run(waiting[0]) if free else time.sleep(POLL)

    def _ended_well(self) -> bool:
        """Of a task that came by another way, such as by voice."""
        outcome = (self._history.latest() or {}).get("outcome") or {}
        return outcome.get("status") in WELL

    def _run(self, job: _Job) -> None:
        progress, task = job.progress, (job.progress.text, job.picture, job.driver)
        try:
            outcome = self._robot.run(*task, job.cancel, progress.decisions.append)
        except (Failure, InputError) as error:
            outcome = _nothing_done(getattr(error, "status", "invalid"), str(error))
        except Exception as error:  # such as one in a user's tool
            logging.getLogger(__name__).exception("A task crashed.")
            outcome = _nothing_done("error", f"The task crashed: {error!r}")
        with self._lock:
            if outcome.status not in WELL:
                self.hold()
            job.picture, progress.outcome, progress.state = b"", outcome, "ended"


def _end(job: _Job, status: str, summary: str) -> None:
    job.progress.outcome, job.progress.state = _nothing_done(status, summary), "ended"


def _nothing_done(status: str, summary: str) -> Outcome:
    return Outcome(status, summary, 0, 0, 0, 0.0, 0, 0.0, "")
