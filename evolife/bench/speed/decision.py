"""All our work for one decision on four views, beside back-projecting their depth."""

import math
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from evolife.agent.llm.planner import opening
from evolife.agent.planners.exploring import most_promising
from evolife.agent.results import Brief, Call
from evolife.agent.trace import Trace
from evolife.agent.workspace import Workspace
from evolife.bench.scoring import Record
from evolife.bench.speed.floors import surveyed
from evolife.bench.speed.timing import Disagreement, row, timed
from evolife.bench.suites.offices import office_floor
from evolife.cancel import Cancel
from evolife.config import configure
from evolife.geometry import Array, Pose
from evolife.memory.database import Database
from evolife.memory.sites import add_site
from evolife.perception.frame import Frame
from evolife.sim.camera import MAST
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.floorplan import FloorPlan
from evolife.skills.situation import Situation
from evolife.waypoints.goals import Goal

TASK = "Find the printer."
SIDES = ("front", "left", "back", "right")
WARM_UP = 3  # decisions, in which the floor is recognised and libraries are loaded
HOP = 4.0


def time_decisions(count: int, seed: int) -> list[Record]:
    ours, theirs, area = _explore(count, seed, scale=1)
    larger, _, larger_area = _explore(count, seed, scale=10)
    return [
        row("decision", ours, "back-projecting the four depth images with NumPy", theirs),
        row("decision-10x", larger, "our own time on a floor a tenth of the size", ours)
        | {"square_metres": round(larger_area), "baseline_square_metres": round(area)},
    ]


def _explore(count: int, seed: int, scale: float) -> tuple[list[float], list[float], float]:
    """The robot searches a floor that both SLAM and memory have the whole map of."""
    plan = FloorPlan(office_floor(f"decision-{seed}", scale))
    grid = surveyed(plan)
    ours: list[float] = []
    theirs: list[float] = []
    with tempfile.TemporaryDirectory(prefix="evolife-") as folder:
        memory = Path(folder, "memory.db")
        with closing(Database(memory, "edit")) as database, database.transaction() as session:
            add_site(session, "Office", grid, 0.0)
        config = configure({"detector": "labels", "memory": str(memory), "meaning_model": ""})
        with EmbeddedRobot(plan.world, config, camera=replace(MAST, columns=640)) as robot:
            robot.simulator.load_map(grid)
            work = Workspace(robot.services, config, TASK, Cancel())
            trace, situation = Trace(Path(folder), TASK, "llm", 0.0), Situation(True)
            _, transcript = opening("tools", len(SIDES), robot.agent.tools, Brief(TASK))
            for number in range(WARM_UP + count):
                parts: list[float] = []
                views = {}
                for side in SIDES:
                    _turn_and_render(robot)
                    with timed(parts):
                        views[side] = robot.services.perception.look()
                with timed(parts):
                    result = work.observe("You look all around.", views)
                    trace.add(number, Call("observe"), "", result, work.pose, situation)
                    transcript.add(None, result)
                    transcript.messages()
                ours.append(sum(parts))
                with timed(theirs):
                    for view in views.values():
                        _back_project(view.frame)
                if not (hop := most_promising(work.candidates)):
                    raise Disagreement("No candidate leads to unseen floor, though most is.")
                goal = Goal(work.candidates[hop.candidate].point[None])
                work.pose = robot.services.motion.go_to(goal, HOP, Cancel()).pose
    return ours[WARM_UP:], theirs[WARM_UP:], plan.floor.area


def _turn_and_render(robot: EmbeddedRobot) -> None:
    """The simulator keeps what its sensors show, so none of its work is timed."""
    simulator = robot.simulator
    simulator.follow(simulator.true_pose @ Pose(yaw=math.pi / 2))
    simulator.frame(), simulator.scan(), simulator.map()


def _back_project(frame: Frame) -> Array:
    rows, columns = np.indices(frame.depth.shape)
    lens, depth = frame.lens, frame.depth
    local = np.stack(
        [(columns - lens.cx) * depth / lens.fx, (rows - lens.cy) * depth / lens.fy, depth], axis=-1
    )
    return local.reshape(-1, 3) @ frame.camera[:3, :3].T + frame.camera[:3, 3]
