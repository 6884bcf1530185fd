"""Blocking calls to other nodes, for any thread but the spinning one. Every wait has a limit."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.action import ActionClient
from rclpy.task import Future

from evolife.cancel import POLL_SECONDS, Cancel
from evolife.errors import Failure
from evolife_ros.convert import fill, from_message
from evolife_ros.node import Node
from evolife_ros.peers import BEAT, died

PATIENCE = 20.0  # seconds, and long enough for a node that is still starting
FLICKER = 1.0  # seconds; a server seems gone for a moment when DDS drops its killed forerunner
T = TypeVar("T")


def wait_until(ready: Callable[[], T | None], missing: str, limit: float = PATIENCE) -> T:
    """For state that raises no event, such as the graph and TF."""
    deadline = time.monotonic() + limit
    while not (value := ready()):
        if time.monotonic() > deadline:
            raise Failure("unavailable", f"Waited {limit:g} s for {missing}.")
        time.sleep(POLL_SECONDS / 4)
    return value


def event_of(future: Future) -> threading.Event:
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    return done


def _await(future: Future, alive: Callable[[], None], missing: str, limit: float) -> None:
    done = event_of(future)

    def answered() -> bool:
        if not done.wait(BEAT):
            alive()
        return done.is_set()

    wait_until(answered, missing, limit)


def _server_of(name: str) -> str:
    return name.partition("/")[0]


def _unwrap(response: Any) -> Any:
    if response.failure.status:
        raise Failure(response.failure.status, response.failure.message)
    return from_message(getattr(response, "result", None))


class ServiceCall:
    def __init__(self, node: Node, name: str, kind: Any) -> None:
        self._name, self._kind, self._peers = name, kind, node.peers
        self._client = node.create_client(kind, name)

    def ready(self) -> bool:
        return self._client.service_is_ready()

    def __call__(self, *arguments: Any) -> Any:
        wait_until(self.ready, f"the service {self._name}")
        request = fill(self._kind.Request(), *arguments)
        # Longer than the server's own patience, so that its more precise error gets here first.
        limit = 1.5 * PATIENCE + getattr(request, "timeout", 0)
        alive = self._peers.watch(_server_of(self._name))
        future = self._client.call_async(request)
        try:
            _await(future, alive, f"an answer from the service {self._name}", limit)
        finally:
            self._client.remove_pending_request(future)
        return _unwrap(future.result())


class ActionCall:
    def __init__(self, node: Node, name: str, kind: Any) -> None:
        self.name, self._node, self._kind = name, node, kind
        self._client = ActionClient(node, kind, name)

    def ready(self) -> bool:
        return self._client.server_is_ready()

    def send(
        self,
        goal: Any,
        cancel: Cancel | None = None,
        on_feedback: Callable[[Any], None] | None = None,
    ) -> "SentGoal":
        """Returns once the goal is accepted. Nav2 rejects goals until it is active, so we retry."""

        def offer() -> SentGoal | None:
            if cancel:
                cancel.check()
            return self._offer(goal, on_feedback) if self.ready() else None

        return wait_until(offer, f"the action {self.name} to take a goal")

    def _offer(self, goal: Any, on_feedback: Callable[[Any], None] | None) -> "SentGoal | None":
        abandoned, alive = threading.Event(), self._node.peers.watch(_server_of(self.name))

        # rclpy's action client is not safe to use from two threads, so the spinning one does it.
        async def offer() -> SentGoal | None:
            handle = await self._client.send_goal_async(goal, on_feedback)
            if handle.accepted and abandoned.is_set():
                handle.cancel_goal_async()
            return SentGoal(self, self._node, handle, alive) if handle.accepted else None

        task = self._node.spinner.create_task(offer)
        try:
            _await(task, alive, f"an answer from the action {self.name}", PATIENCE)
        except Failure:
            abandoned.set()
            raise
        if task.result() is None:
            time.sleep(0.2)
        return task.result()

    def run(self, *fields: Any, cancel: Cancel, report: Callable[[Any], None] | None = None) -> Any:
        """Runs one of our own actions to its end, which `cancel` brings forward."""

        news: deque[Any] = deque()  # reported from this thread, so that `report` may make calls

        def pass_on() -> None:
            while news and report:
                report(from_message(news.popleft().feedback.decision))

        goal = self.send(fill(self._kind.Goal(), *fields), cancel, lambda one: news.append(one))
        try:
            while not goal.wait(POLL_SECONDS) and not cancel.due:
                pass_on()
        finally:
            goal.cancel()
        pass_on()
        return _unwrap(goal.result.result().result)


class SentGoal:
    def __init__(
        self, action: ActionCall, node: Node, handle: Any, alive: Callable[[], None]
    ) -> None:
        self._action, self._node, self._handle, self._alive = action, node, handle, alive
        self.result = handle.get_result_async()
        self._ended, self._ready_at = event_of(self.result), node.peers.uptime

    def wait(self, seconds: float) -> bool:
        """True once the goal has ended."""
        if self._ended.wait(seconds):
            return True
        self._alive()
        if self._action.ready():
            self._ready_at = self._node.peers.uptime
        elif self._node.peers.uptime > self._ready_at + FLICKER:
            if self._node.peers.latest(server := _server_of(self._action.name)).node:
                raise died(server)  # DDS may notice before its pulse is missed
            raise Failure("unavailable", f"The action {self._action.name} went away mid-goal.")
        return False

    def cancel(self) -> None:
        """Returns once the goal has ended."""
        self.abandon()
        wait_until(lambda: self.wait(POLL_SECONDS), f"{self._action.name} to cancel its goal")

    def abandon(self) -> None:
        """Cancels it without waiting."""
        if not self._ended.is_set():
            self._node.spinner.create_task(self._handle.cancel_goal_async)
