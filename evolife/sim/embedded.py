"""The whole robot in one process: the five services and the agent, on the simulator."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from evolife.agent.loop import Agent
from evolife.agent.workspace import Services
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.geometry import Pose
from evolife.help.service import HelpService
from evolife.memory.service import MemoryService
from evolife.motion.service import MotionService
from evolife.perception.service import Keyframe, PerceptionService
from evolife.perception.spotting import detector_for
from evolife.ports import STEP_SPEED, Ending, Person
from evolife.sim.camera import MAST, Camera
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.driver import PERIOD, Behaviour, Code, Driver
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import World
from evolife.waypoints.service import WaypointsService

ANSWER_SECONDS = 8.0


class SimulatedBase:
    """Time passes only while something waits, so a run is as fast as the computer, and repeats."""

    def __init__(self, simulator: Simulator, radius: float, on_step: Callable[[], None]) -> None:
        self._simulator, self._on_step = simulator, on_step
        self._driver = Driver(simulator, radius)
        self._behaviour: Behaviour | None = None

    def navigate(self, goal: Pose, cancel: Cancel) -> None:
        self._behaviour = self._driver.navigate(goal)

    def spin(self, angle: float, cancel: Cancel) -> None:
        self._behaviour = self._driver.spin(angle)

    def drive(self, distance: float, cancel: Cancel) -> None:
        self._behaviour = self._driver.drive(distance, STEP_SPEED if distance > 0 else -STEP_SPEED)

    def wait(self, seconds: float) -> Ending | None:
        for _ in range(round(seconds / PERIOD)):
            try:
                velocity = next(self._behaviour) if self._behaviour else (0.0, 0.0)
            except StopIteration as end:
                self._behaviour = None
                return "arrived" if end.value == Code.NONE else "failed"
            self._simulator.step(*velocity, PERIOD)
            self._on_step()
        return None

    def stop(self) -> None:
        self._behaviour = None


class _Unhurried:
    """A question takes time, in which the people around the robot move on."""

    def __init__(self, person: Person, simulator: Simulator) -> None:
        self._person, self._simulator = person, simulator

    def ask(self, question: str, timeout: float) -> str | None:
        if self._simulator.crowd.poses:
            for _ in range(round(min(ANSWER_SECONDS, timeout) / PERIOD)):
                self._simulator.step(0.0, 0.0, PERIOD)
        return self._person.ask(question, timeout)


class EmbeddedRobot:
    """One day of a robot's life. Use it in a `with` block."""

    def __init__(
        self,
        world: World,
        config: Config,
        person: Callable[[Simulator], Person] = SimulatedPerson,
        woke_at: float | None = None,
        camera: Camera = MAST,
        conditions: Conditions = CLEAN,
        seed: int = 0,
    ) -> None:
        """With `woke_at`, a Unix time, the calendar runs on from then by the simulator's clock."""
        with ExitStack() as stack:
            self.simulator = simulator = Simulator.for_run(world, config, camera, conditions, seed)
            stack.callback(simulator.close)
            self.person = person(simulator)
            waypoints = WaypointsService(simulator, config.robot)
            self.memory = memory = MemoryService(
                config,
                simulator,
                lambda grid, _: waypoints.set_remembered_map(grid),
                waypoints.set_barriers,
                waypoints.set_keep_out,
                waypoints.set_glass,
                lambda _: None,
                time.time if woke_at is None else lambda: woke_at + simulator.time,
                on_floor=waypoints.set_remembered_floor,
            )
            stack.callback(memory.close)

            def on_keyframe(keyframe: Keyframe) -> None:
                waypoints.add_keyframe(keyframe)
                memory.add_keyframe(keyframe)

            detector = detector_for(config, simulator.labels)
            perception = PerceptionService(
                simulator, detector, config.robot, on_keyframe, lambda: memory.veil
            )
            self.base = base = SimulatedBase(simulator, config.robot.radius, perception.watch)
            motion = MotionService(
                base, simulator, waypoints, perception.glance, config.robot.radius
            )
            help_service = HelpService(_Unhurried(self.person, simulator))
            self.services = Services(perception, waypoints, motion, help_service, memory)
            self.agent = Agent(self.services, config)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()
