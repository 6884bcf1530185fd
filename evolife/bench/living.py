"""Living through the days before the questions, and taking stores out of the memory they leave."""

import math
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from evolife.bench.job import Setup
from evolife.bench.suites.lives import Life
from evolife.bench.tasks import EmbeddedStage, attempt
from evolife.cancel import Cancel
from evolife.errors import InputError
from evolife.memory.site import DAY
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.person import SimulatedPerson
from evolife.sim.world import Point
from evolife.waypoints.goals import Goal

FIRST_MORNING = datetime(2026, 6, 1, 9, tzinfo=UTC).timestamp()
ERASED = {  # the tables that each condition empties, dependent ones first
    "full": (),
    "no-scene": ("snapshots", "scenes"),
    "no-spatial": ("facts", "views", "exchanges", "places", "things"),
    "no-event": ("exchanges", "events"),
}
CONDITIONS = ("full", "none", "no-scene", "no-spatial", "no-event")


def morning(day: int) -> float:
    return FIRST_MORNING + day * DAY


def live(job: tuple[Life, Setup]) -> bytes:
    """The memory file that is left after the last day."""
    life, setup = job
    with tempfile.TemporaryDirectory(prefix="evolife-") as folder:
        memory = Path(folder, "memory.db")
        config = setup.config.model_copy(update={"memory": str(memory), "traces": folder})
        for number, day in enumerate(life.days):
            with setup.robot(day.world, config, SimulatedPerson, morning(number)) as robot:
                _tour(robot, day.tour)
                for task in day.tasks:
                    if (
                        outcome := attempt(EmbeddedStage(robot), task).outcome
                    ).status == "unavailable":
                        raise InputError(f"{outcome.summary} Run the same command again to resume.")
        return memory.read_bytes()


def without(condition: str, memory: bytes) -> bytes:
    if condition == "none":
        return b""
    with tempfile.TemporaryDirectory(prefix="evolife-") as folder:
        (path := Path(folder, "memory.db")).write_bytes(memory)
        with closing(sqlite3.connect(path)) as connection, connection:
            for table in ERASED[condition]:
                connection.execute(f"DELETE FROM {table}")
        return path.read_bytes()


def _tour(robot: EmbeddedRobot, stops: list[Point]) -> None:
    """As an owner does with a joystick, turning a circle in each room."""
    motion, to_map = robot.services.motion, robot.simulator.true_pose.inverse()
    for stop in stops:
        motion.go_to(Goal(to_map.apply([stop])), math.inf, Cancel())
        if (room := robot.simulator.plan.room_at(robot.simulator.true_pose.xy)) and room.sign:
            motion.turn(math.tau, Cancel())
