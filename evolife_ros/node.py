"""A node that serves a core object's methods as ROS services and actions.

Callbacks run on one spinning thread and never block. The core runs on one worker thread, so it
needs no locks, and may wait for other nodes.
"""

import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import rclpy.node
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future

from evolife.cancel import Cancel
from evolife.config import Config, configure, settings
from evolife.errors import Failure, InputError
from evolife_ros import msg
from evolife_ros.convert import fields_of, fill
from evolife_ros.peers import STEADY, Peers

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
WARN_AGAIN, MOST_WARNINGS = 3600.0, 20  # seconds, and different warnings in them


class Node(rclpy.node.Node):
    def __init__(self, name: str, context: Context | None = None) -> None:
        super().__init__(name, context=context)
        self.spinner = SingleThreadedExecutor(context=self.context)
        self.spinner.add_node(self)
        self.worker = ThreadPoolExecutor(1)
        self.at_exit = ExitStack()  # unwound on the worker, once it has finished what is queued
        self._overlapping = ReentrantCallbackGroup()
        self.goal: Cancel | None = None  # of the one in progress
        self.on_goal: Callable[[], None] = lambda: None
        self.trouble: Callable[[], str] = lambda: ""
        self.peers = Peers(self)
        self._closing = False
        self._warned: dict[str, float] = {}

    @cached_property
    def config(self) -> Config:
        return configure({name: self.setting(name, *rest) for name, *rest in settings(Config())})

    def setting(self, name: str, default: Any, description: str) -> Any:
        # Typed dynamically, so that 300 does for 300.0. pydantic checks the value.
        about = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
        return self.declare_parameter(name, default, about).value

    def now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def in_map(self, message: Any) -> Any:
        """Stamps a message as being in the map frame, now."""
        message.header.frame_id = self.config.robot.map_frame
        message.header.stamp = self.get_clock().now().to_msg()
        return message

    def queue(self, work: Callable[..., None], *arguments: Any) -> Any:
        """Runs `work` on the worker, and logs it if it fails."""

        def logged() -> None:
            try:
                work(*arguments)
            except Exception as error:
                if not self._closing:  # its publishers may have gone from under it
                    self._warn(self._failure(error).message)

        return self.worker.submit(logged)

    def repeat(self, work: Callable[[], None], period: float, clock: Any = None) -> None:
        """Queues `work` every `period` seconds, unless the last turn is still going."""
        turn = self.queue(work)

        def tick() -> None:
            nonlocal turn
            if turn.done():
                turn = self.queue(work)

        self.every(period, tick, clock)

    def every(self, period: float, callback: Callable[[], None], clock: Any = None) -> None:
        """A timer on the computer's calendar would stand still for as long as that is set back."""
        simulated = self.get_parameter("use_sim_time").value
        self.create_timer(period, callback, clock=clock or (None if simulated else STEADY))

    def serve(
        self, core: object, services: Mapping[str, Any], pool: Executor | None = None
    ) -> None:
        """Offers each named method of `core` as the service ~/name."""
        for name, kind in services.items():
            method = getattr(core, name)

            async def respond(request: Any, response: Any, method: Any = method) -> Any:
                return await self._answer(response, lambda: method(**fields_of(request)), pool)

            self.create_service(kind, f"~/{name}", respond, callback_group=self._overlapping)

    def serve_action(self, name: str, kind: Any, method: Callable[..., Any]) -> None:
        """Offers `method` as the action ~/name. The node runs one goal at a time.

        It is called with the goal's fields, `cancel`, and `report` if the action has feedback.
        """
        cancels: dict[bytes, Cancel] = {}

        def cancel_of(handle: Any) -> Cancel:
            return cancels.setdefault(bytes(handle.goal_id.uuid), Cancel())

        def on_cancel(handle: Any) -> CancelResponse:
            cancel_of(handle).request()
            return CancelResponse.ACCEPT

        async def execute(handle: Any) -> Any:
            result, extras = kind.Result(), {"cancel": cancel_of(handle)}
            if kind.Feedback.get_fields_and_field_types():
                extras["report"] = lambda news: handle.publish_feedback(fill(kind.Feedback(), news))  # type: ignore[assignment]
            if self.goal or self._closing:
                busy = f"The {self.get_name()} node is busy. Cancel its goal, or wait for it."
                result.failure = msg.Failure(status="unavailable", message=busy)
            else:
                self._set_goal(cancel_of(handle))
                await self._answer(result, lambda: method(**fields_of(handle.request), **extras))
                self._set_goal(None)
            del cancels[bytes(handle.goal_id.uuid)]
            if handle.is_cancel_requested:
                handle.canceled()
            elif result.result.status in ("ok", "success"):
                handle.succeed()
            else:
                handle.abort()
            return result

        self.action_server(kind, f"~/{name}", execute, cancel_callback=on_cancel)

    def begin(self, work: Callable[[Cancel], None]) -> bool:
        """Starts a goal of the node's own, unless it is busy. Call it from a callback."""
        if self.goal or self._closing:
            return False
        self._set_goal(cancel := Cancel())
        ended = self.queue(work, cancel)
        ended.add_done_callback(lambda _: self.spinner.create_task(self._set_goal, None))
        return True

    def action_server(self, kind: Any, name: str, execute: Any, **callbacks: Any) -> None:
        ActionServer(self, kind, name, execute, callback_group=self._overlapping, **callbacks)

    def in_worker(self, work: Callable[[], Any], pool: Executor | None = None) -> Future:
        """A future that a callback can await while the node goes on spinning."""
        future = Future(executor=self.spinner)

        def finish(done: Any) -> None:
            if done.exception():
                future.set_exception(done.exception())
            else:
                future.set_result(done.result())
            self.spinner.wake()

        (pool or self.worker).submit(work).add_done_callback(finish)
        return future

    def wind_down(self) -> bool:
        """Cancels the goal in progress. True once there is none."""
        self._closing = True
        if self.goal:
            self.goal.request()
        return self.goal is None

    def _warn(self, message: str) -> None:
        """Seldom, or a camera that is off for a week would fill the log."""
        now = time.monotonic()
        self._warned = {old: at for old, at in self._warned.items() if now < at + WARN_AGAIN}
        if message not in self._warned and len(self._warned) < MOST_WARNINGS:
            self._warned[message] = now
            self.get_logger().warning(message)

    def _set_goal(self, cancel: Cancel | None) -> None:
        self.goal = cancel
        self.on_goal()

    async def _answer(self, response: Any, work: Any, pool: Executor | None = None) -> Any:
        def answer() -> None:
            try:
                if (result := work()) is not None:
                    fill(response, result)
            except Exception as error:
                response.failure = self._failure(error)

        await self.in_worker(answer, pool)
        return response

    def _failure(self, error: Exception) -> msg.Failure:
        if isinstance(error, Failure):
            return msg.Failure(status=error.status, message=error.message)
        if isinstance(error, InputError):
            return msg.Failure(status="invalid", message=str(error))
        self._warn(traceback.format_exc())
        return msg.Failure(status="unavailable", message=f"{self.get_name()} failed: {error!r}")
