"""A task whose calls come from outside, one at a time. The same loop runs them, so halts and
budgets bind a client as they bind our own planners."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, Queue

from evolife import jpeg
from evolife.agent.loop import Agent
from evolife.agent.results import Brief, Call, Outcome, Report, Result
from evolife.agent.wording import defused, skills_section
from evolife.cancel import POLL_SECONDS, Cancel
from evolife.errors import Failure

IDLE = 600.0  # seconds after which a client that has gone quiet loses the robot
STARTING = 10.0
NOT_DRIVING = "You are not driving the robot: your task has ended, or another client has it."


@dataclass(frozen=True)
class Reply:
    status: str
    text: str
    captions: list[str] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)
    ended: bool = False


class Steering:
    """A planner that passes each result to a client, and takes the client's next call."""

    def __init__(self, driver: str = "") -> None:
        self.driver, self._turn = driver, threading.Lock()
        self._calls: Queue[Call] = Queue()
        self._replies: Queue[Reply] = Queue()
        self._goal: Brief | None = None
        self._cancel, self._abandoned = Cancel(), False

    def planner(self, brief: Brief, cancel: Cancel) -> "Steering":
        self._goal, self._cancel = brief, cancel
        if self._abandoned:
            cancel.request()
        return self

    def decide(self, result: Result, cancel: Cancel) -> Call:
        self._replies.put(_reply(result, self._goal))
        self._goal, deadline = None, time.monotonic() + IDLE
        while time.monotonic() < deadline:
            cancel.check()
            with suppress(Empty):
                return self._calls.get(timeout=POLL_SECONDS)
        raise Failure("out_of_time", f"The client made no call for {IDLE:g} s.")

    def call(self, tool: str, arguments: str, timeout: float | None) -> Reply:
        """With no tool, it gives the look that the task starts with."""
        if not self._turn.acquire(blocking=False):
            raise Failure("invalid", "Your last call is still running. Make one at a time.")
        try:
            if tool and self._replies.empty():  # or else the client has news to hear first
                self._calls.put(_call(tool, arguments))
            return self._replies.get(timeout=timeout)
        except Empty:
            raise Failure("out_of_time", f"The call did not end in {timeout:g} s.") from None
        finally:
            self._turn.release()

    def abandon(self) -> None:
        self._abandoned = True
        self._cancel.request()

    def end(self, reply: Reply) -> None:
        self._replies.put(reply)


class Dispatcher:
    """Runs tasks for an agent: by its own planner or, given a `driver`, by that client's calls."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._steering: Steering | None = None
        self._changed = threading.Condition()

    def run(
        self, text: str, picture: bytes, driver: str, cancel: Cancel, report: Report | None = None
    ) -> Outcome:
        if not driver:
            return self._agent.run(text, picture, cancel, report)
        with self._changed:
            self._steering = steering = Steering(driver)
            self._changed.notify_all()
        ending = Reply("unavailable", "The task crashed.", ended=True)
        try:
            outcome = self._agent.run(text, picture, cancel, report, steering.planner)
            ending = Reply(outcome.status, f"The task is over. {outcome.summary}", ended=True)
            return outcome
        finally:
            steering.end(ending)

    def call(self, driver: str, tool: str, arguments: str, timeout: float) -> Reply:
        def steering_of_driver() -> Steering | None:
            return self._steering if self._steering and self._steering.driver == driver else None

        with self._changed:
            steering = self._changed.wait_for(steering_of_driver, 0 if tool else STARTING)
        if steering is None:
            raise Failure("not_found", NOT_DRIVING)
        reply = steering.call(tool, arguments, timeout)
        with self._changed:
            if reply.ended and self._steering is steering:
                self._steering = None
        return reply


def _call(tool: str, arguments: str) -> Call:
    try:
        given = {**json.loads(arguments or "{}")}
    except (RecursionError, TypeError, ValueError):
        return Call(tool[:64], problem="The arguments must be a JSON object.")
    return Call(tool[:64], given, str(given.pop("reason", ""))[:300])


def _reply(result: Result, goal: Brief | None) -> Reply:
    text = f"{result.text}\n{result.details}{skills_section(result.skills)}".strip()
    shown = [(one.title, jpeg.encode(one.image)) for one in result.pictures]
    if goal:
        alone = "" if goal.can_ask else "There is nobody to ask.\n"
        text = f"Your new task: {defused(goal.text)}\n{alone}{text}"
        shown = [("The goal", goal.picture)] * bool(goal.picture) + shown
    return Reply(result.status, text, [title for title, _ in shown], [data for _, data in shown])
