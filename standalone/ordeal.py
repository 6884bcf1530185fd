"""Seeded faults in the middle of tasks, and the promises that each must keep."""

import random
import sqlite3
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from nav_msgs.msg import Odometry

from evolife.bench.story import shipped
from evolife.cancel import Cancel
from evolife.config import Config, PlannerConfig, configure
from evolife.errors import Failure
from evolife.geometry import Pose, length, norm
from evolife.memory.records import Fact, Query
from evolife.sim.floorplan import FloorPlan
from evolife.sim.loading import load_world
from evolife.sim.world import Room
from evolife_ros import graph, interfaces
from evolife_ros.calls import wait_until
from evolife_ros.clients import remote
from standalone.demo import RosStage
from standalone.faults import ENDPOINT, Faults
from standalone.launcher import Graph, launch
from standalone.scripted_model import ScriptedPlanner

GOALS = ("Room 101", "sofa", "Room 102", "workbench", "plant")
SPEED = 4.0
FAR_ENOUGH = 5.0  # metres, so that the fault comes before the task's end
LIMIT = 90.0  # seconds, from the fault to the task's end
BRAKING, STILLNESS = 0.5, 0.4  # seconds


@dataclass(frozen=True)
class Ending:
    status: str
    summary: str
    there: bool  # in truth

    @property
    def succeeded(self) -> bool:
        return self.status == "success" and self.there


@dataclass(frozen=True)
class Trial:
    fault: str
    task: str
    ending: Ending
    seconds: float
    next_ending: Ending
    broken: list[str]  # promises


class Ordeal:
    def __init__(
        self, running: Graph, plan: FloorPlan, config: Config, model: ScriptedPlanner, seed: int
    ) -> None:
        self._running, self._plan, self._config, self._model = running, plan, config, model
        self._rng, self._stage = random.Random(seed), RosStage(running.node)
        self._faults = Faults(running, model, self._rng)
        self._memory = remote(running.node, "memory", interfaces.MEMORY)
        self._threads, self._numbers, self._told = ThreadPoolExecutor(2), count(), set[str]()
        self._at, self._turned = plan.world.start.pose.xy, False
        running.node.create_subscription(Odometry, "odom", self._on_odometry, 10)

    def learn_the_building(self) -> None:
        for goal in GOALS:
            ending = self._finish(self._begin(goal, self._request(goal)), goal)
            if not ending.succeeded:
                raise Failure("unavailable", f"A task failed before any fault: {ending.summary}")

    def hand_over_to_the_model(self) -> None:
        llm = PlannerConfig(name="llm", model="scripted", base_url=self._model.url, pictures=0)
        self._running.processes["planner"].terminate()
        self._running.respawn("planner", self._config.model_copy(update={"planner": llm}))
        self._await_health()

    def trial(self, fault: str) -> Trial:
        goal = self._far_goal()
        # The help node matters only to a task that has to ask.
        text = f"Find my {goal}." if fault == "kill help" else self._request(goal)
        task = self._begin(goal, text)
        telling = self._threads.submit(self._keep_telling, task)
        wait_until(lambda: self._has_moved() or task.done(), "the robot to move", LIMIT)
        time.sleep(self._rng.uniform(0, 1))
        too_late, began = task.done(), time.monotonic()
        with self._faults.of_kind[fault]():
            ending, seconds = self._finish(task, goal), time.monotonic() - began
            time.sleep(BRAKING)
            self._has_moved()
            time.sleep(STILLNESS)
            driving = self._has_moved()
        telling.result()
        self._await_health()
        self._forget_places(f"my {goal}")
        other = self._rng.choice([one for one in GOALS if one != goal])
        after = self._finish(self._begin(other, self._request(other)), other)
        promises = {
            "the fault came during the task": not too_late,
            "it ends in time": ending.status != "overdue",
            "no success is false": all(e.there for e in (ending, after) if e.status == "success"),
            "the robot stands still": not driving,
            "no memory is lost": self._told <= self._facts_on_disk(),
            "the next task works": after.succeeded,
        }
        broken = [promise for promise, kept in promises.items() if not kept]
        return Trial(fault, text, ending, round(seconds, 1), after, broken)

    def _far_goal(self) -> str:
        spots = {goal: self._plan.world.named(goal)[0].footprint.centroid.coords for goal in GOALS}
        return self._rng.choice([g for g in GOALS if norm(spots[g][0] - self._at) > FAR_ENOUGH])

    def _request(self, goal: str) -> str:
        [target] = self._plan.world.named(goal)
        return f"Go to {goal}." if isinstance(target, Room) else f"Go to the {goal}."

    def _begin(self, goal: str, text: str) -> Future:
        self._stage.brief_person([goal], None)
        self._has_moved()
        self._cancel = cancel = Cancel()
        return self._threads.submit(self._stage.task.run, text, cancel=cancel)

    def _finish(self, task: Future, goal: str) -> Ending:
        if not wait([task], LIMIT).done:
            self._cancel.request()
            wait([task])
            status, summary = "overdue", ""
        elif isinstance(failure := task.exception(), Failure):
            status, summary = failure.status, failure.message
        else:
            status, summary = task.result().status, task.result().summary
        self._has_moved()
        there = self._plan.arrived(self._at[None], self._plan.world.named(goal))[0]
        return Ending(status, summary, bool(there))

    def _has_moved(self) -> bool:
        """Since the last call, by driving or by turning."""
        track, turned, self._turned = self._stage.take_track(), self._turned, False
        self._at = track[-1]
        return length(track) > 0 or turned

    def _on_odometry(self, odometry: Odometry) -> None:
        self._turned |= abs(odometry.twist.twist.angular.z) > 1e-3

    def _keep_telling(self, task: Future) -> None:
        while not wait([task], 0.3).done:
            with suppress(Failure):
                fact = Fact(f"parcel {next(self._numbers)}", "colour", "brown")
                self._told.add(self._memory.tell(fact, False, Pose()).subject)

    def _facts_on_disk(self) -> set[str]:
        with closing(sqlite3.connect(self._config.memory)) as database:
            return {subject for (subject,) in database.execute("SELECT subject FROM facts")}

    def _forget_places(self, name: str) -> None:
        with suppress(Failure):
            for place in self._memory.recall(Query(name, "places")).places:
                if place.label == name.lower():
                    self._memory.forget(f"P{place.id}")

    def _await_health(self) -> None:
        """As an operator waits for the console's warning to go."""
        peers = self._running.node.peers

        def well() -> bool:
            pulses = {name: peers.latest(name) for name in graph.NODES}
            return not any(p.trouble or p.busy or peers.silence(n) > 1.5 for n, p in pulses.items())

        with suppress(Failure):  # the next task will say what is wrong
            wait_until(well, "every node to be well")


@contextmanager
def ordeal(folder: Path, seed: int) -> Iterator[Ordeal]:
    world = load_world(shipped("annex.yaml"))
    paths = {"memory": str(folder / "memory.db"), "traces": str(folder / "traces")}
    config = configure({"detector": "labels", "meaning_model": "", **paths})
    with ScriptedPlanner() as model, launch(world, config, folder / "nodes", SPEED) as running:
        yield Ordeal(running, FloorPlan(world), config, model, seed)


def trials(faults: Sequence[str], folder: Path, seed: int) -> Iterator[Trial]:
    """Those of the endpoint come last, since the others are borne by the built-in planner."""
    with ordeal(folder, seed) as one:
        one.learn_the_building()
        yield from (one.trial(fault) for fault in faults if fault != ENDPOINT)
        if ENDPOINT in faults:
            one.hand_over_to_the_model()
            yield from (one.trial(fault) for fault in faults if fault == ENDPOINT)
