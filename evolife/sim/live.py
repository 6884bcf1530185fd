"""A simulated robot that runs in real time, for people and programs that drive it."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self

from evolife.agent.loop import Agent
from evolife.agent.results import Outcome, Report, Result
from evolife.agent.steering import Dispatcher, Reply
from evolife.agent.workspace import Services
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure, halted
from evolife.help.desk import Desk, Question
from evolife.help.service import HelpService
from evolife.motion.service import MotionService
from evolife.ports import Ending, Stagehand
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.simulator import Simulator
from evolife.sim.world import World


class _Confined:
    """Runs an object's methods on one thread, since services and OpenGL take only one."""

    def __init__(self, target: object, worker: Executor) -> None:
        self._target, self._worker = target, worker

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._target, name)
        return lambda *arguments: self._worker.submit(method, *arguments).result()


class _PacedBase(_Confined):
    def __init__(self, base: object, worker: Executor, speed: float) -> None:
        super().__init__(base, worker)
        self._speed, self._due = speed, 0.0

    def wait(self, seconds: float) -> Ending | None:
        time.sleep(max(self._due - time.monotonic(), 0))
        self._due = time.monotonic() + seconds / self._speed
        return self.__getattr__("wait")(seconds)


class LiveRobot:
    """The console's `Robot`. Use it in a `with` block."""

    trouble = ""

    def __init__(
        self,
        world: World,
        config: Config,
        speed: float = math.inf,
        simulated_person: bool = True,
        tools: Iterable[Callable[..., Result]] = (),
        conditions: Conditions = CLEAN,
    ) -> None:
        self.config, self.desk, self.halted = config, Desk(), False
        self.new_day: Callable[[], None] | None = self._begin_a_new_day
        self._speed, self._simulated_person, self._own_tools = speed, simulated_person, list(tools)
        self._conditions = conditions
        self._worker, self._day = ThreadPoolExecutor(1), ExitStack()
        self._driving, self._cancel = threading.Lock(), Cancel()
        try:
            self._worker.submit(self._wake, world).result()
        except BaseException:
            self.__exit__()
            raise

    @property
    def stagehand(self) -> Stagehand | None:
        return _Confined(self.simulator, self._worker)

    @property
    def busy(self) -> bool:
        return self._driving.locked()

    @property
    def veiled(self) -> bool:
        return self._robot.memory.veil.everything

    @property
    def question(self) -> Question:
        return self.desk.question

    def run(
        self, text: str, picture: bytes, driver: str, cancel: Cancel, report: Report
    ) -> Outcome:
        with self._driving:
            self._cancel = cancel
            if self.halted:
                raise halted()
            return self._dispatcher.run(text, picture, driver, cancel, report)

    def call(self, driver: str, tool: str, arguments: str, timeout: float) -> Reply:
        return self._dispatcher.call(driver, tool, arguments, timeout)

    def cancel(self) -> None:
        self._cancel.request()

    def set_halt(self, on: bool) -> None:
        self.halted = on
        if on:
            self._cancel.request(halted())

    def answer(self, question_id: int, text: str) -> None:
        self.desk.answer(question_id, text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()
        with self._driving:
            self._worker.submit(self._day.close).result()
        self._worker.shutdown(cancel_futures=True)

    def _begin_a_new_day(self) -> None:
        """It wakes where it first did, with a new map, in the world as it has been left."""
        self.cancel()
        with self._driving:
            self._worker.submit(lambda: self._wake(_as_left(self.simulator))).result()

    def _wake(self, world: World) -> None:
        self._day.close()
        robot = EmbeddedRobot(world, self.config, conditions=self._conditions)
        self._robot = self._day.enter_context(robot)
        self.simulator, own = robot.simulator, robot.services

        def confined(target: object) -> Any:
            return _Confined(target, self._worker)

        waypoints, base = confined(own.waypoints), _PacedBase(robot.base, self._worker, self._speed)
        perception, radius = confined(own.perception), self.config.robot.radius
        motion = MotionService(
            base, confined(robot.simulator), waypoints, perception.glance, radius
        )
        person = confined(robot.person) if self._simulated_person else self.desk
        services = (perception, waypoints, motion, HelpService(person))
        self.services = Services(*services, confined(own.memory))
        agent = Agent(self.services, self.config, tools=self._own_tools)
        self.tools, self._dispatcher = agent.tools, Dispatcher(agent)
        own.perception.look()  # so that there is a map to show


def _as_left(simulator: Simulator) -> World:
    world = simulator.plan.world.model_copy(deep=True)
    doors = [door for room in world.rooms for door in room.doors]
    for door, doorway in zip(doors, simulator.plan.doorways, strict=True):
        door.shut = doorway in simulator.shut
    if not simulator.plan.fits(world.start.pose.xy, simulator.shut):
        raise Failure("invalid", "Something stands where the robot wakes. Move it first.")
    return world
