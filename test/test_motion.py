import numpy as np
import pytest
from worlds import world_of

from evolife.cancel import Cancel
from evolife.geometry import Pose
from evolife.mapping.grid import OCCUPIED
from evolife.motion.service import MotionService
from evolife.sim.embedded import SimulatedBase
from evolife.waypoints.goals import Goal

HALL = "{start: {at: [0, 0]}, rooms: [{name: Hall, box: [-2, -3, 9, 3]}]}"


class LateBase(SimulatedBase):
    """Nav2 keeps to a replaced goal until it next plans, and may succeed at that one instead."""

    def navigate(self, goal, cancel):
        if self._behaviour is None:
            super().navigate(goal, cancel)


def open_floor(robot):
    grid = robot.services.waypoints.overview().grid
    return OCCUPIED not in grid.cells[grid.span(np.array([[0, -2], [8, 2]]), 0)]


def test_success_at_a_replaced_leg_is_not_taken_for_an_obstacle(wake):
    robot = wake(world_of(HALL))
    base = LateBase(robot.simulator, 0.18, robot.services.perception.watch)
    motion = MotionService(
        base, robot.simulator, robot.services.waypoints, robot.services.perception.glance, 0.18
    )
    move = motion.go_to(Goal(np.array([[7.0, 0]])), 20, Cancel())
    assert move.status == "ok" and move.driven == pytest.approx(6.8, abs=0.2)
    assert open_floor(robot)


def test_a_mark_that_the_robot_has_driven_over_is_dropped(wake):
    robot = wake(world_of(HALL))
    robot.services.waypoints.mark_obstacle(Pose(1, 0))
    assert not open_floor(robot)
    robot.simulator.step(1, 0, 1)
    robot.services.waypoints.overview()
    robot.simulator.step(1, 0, 1)
    assert open_floor(robot)
