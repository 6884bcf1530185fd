"""Nav2's behaviours for the simulated robot, with its tolerances, recoveries and error codes.

Like Nav2 it knows only today's map and the scan. A behaviour yields a (speed, turn rate) for each
period, and returns an error code.
"""

import math
from collections.abc import Generator
from enum import IntEnum
from itertools import count

import numpy as np

from evolife.geometry import Array, Pose, along, densify, mileage, norm, wrap
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import Grid
from evolife.ports import Sensors

PERIOD = 0.1
SPEED, TURN_RATE = 0.6, 1.5
GOAL_TOLERANCE, YAW_TOLERANCE, PLANNER_TOLERANCE = 0.25, 0.25, 0.5
LOOKAHEAD = 0.35
TURN_FIRST = 0.6  # with a larger heading error the robot turns on the spot
SWERVES = sorted(np.arange(-12, 13) / 10, key=abs)
REPLAN_PERIODS = 15
PATIENCE_PERIODS = 30
PROGRESS_PERIODS = 100  # Nav2's progress checker allows ten seconds


class Code(IntEnum):
    NONE = 0
    FAILED_TO_MAKE_PROGRESS = 105
    GOAL_OUTSIDE_MAP = 204
    NO_VALID_PATH = 208
    COLLISION_AHEAD = 723
    INVALID_INPUT = 724


Behaviour = Generator[tuple[float, float], None, Code]


class Driver:
    def __init__(self, sensors: Sensors, radius: float) -> None:
        self._sensors, self._radius = sensors, radius

    def navigate(self, goal: Pose) -> Behaviour:
        if not self._sensors.map().contains(goal.xy):
            return Code.GOAL_OUTSIDE_MAP
        recoveries = [self.spin(1.57), self._wait(5.0), self.drive(-0.3, -0.15)]
        while (code := (yield from self._approach(goal.xy))) and recoveries:
            yield from recoveries.pop(0)
        if not code:
            yield from self.spin(wrap(goal.yaw - self._sensors.pose().yaw), YAW_TOLERANCE)
        return code

    def spin(self, angle: float, tolerance: float = 0.02) -> Behaviour:
        yaw = self._sensors.pose().yaw
        while abs(angle) > tolerance:
            yield 0.0, _turn_rate(angle)
            turned = wrap(self._sensors.pose().yaw - yaw)
            yaw, angle = yaw + turned, angle - turned
        return Code.NONE

    def drive(self, distance: float, speed: float) -> Behaviour:
        if (distance > 0) != (speed > 0):
            return Code.INVALID_INPUT
        start, stalled, driven = self._sensors.pose().xy, 0, 0.0
        while driven < abs(distance):
            if stalled > PATIENCE_PERIODS or not self._clear(
                self._obstacles(), math.pi * (speed < 0), 0.04
            ):
                return Code.COLLISION_AHEAD
            yield speed, 0.0
            before, driven = driven, self._sensors.pose().distance_to(start)
            stalled = 0 if driven > before else stalled + 1
        return Code.NONE

    def _wait(self, seconds: float) -> Behaviour:
        for _ in range(round(seconds / PERIOD)):
            yield 0.0, 0.0
        return Code.NONE

    def _approach(self, goal: Array) -> Behaviour:
        anchor, stalled, path = self._sensors.pose().xy, 0, None
        for period in count():
            pose = self._sensors.pose()
            if period % REPLAN_PERIODS == 0:
                path = self._plan(pose.xy, goal)
            if path is None:
                return Code.NO_VALID_PATH
            if pose.distance_to(path[-1]) <= GOAL_TOLERANCE:
                break
            if pose.distance_to(anchor) > 0.1:
                anchor, stalled = pose.xy, 0
            elif (stalled := stalled + 1) > PROGRESS_PERIODS:
                return Code.FAILED_TO_MAKE_PROGRESS
            yield self._pursue(path, pose)
        return Code.NONE

    def _pursue(self, path: Array, pose: Pose) -> tuple[float, float]:
        carrot = along(path, mileage(path)[norm(path - pose.xy).argmin()] + LOOKAHEAD)
        # As Nav2's controllers do, steer round what the scan shows, which is finer than the map.
        obstacles = self._obstacles()
        bearings = (pose.bearing_to(carrot) + swerve for swerve in SWERVES)
        bearing = next((one for one in bearings if self._clear(obstacles, one, 0.15)), None)
        if bearing is None:
            return 0.0, 0.0
        if abs(bearing) > TURN_FIRST or not self._clear(obstacles, 0.0, 0.07):
            return 0.0, _turn_rate(bearing)
        speed = min(SPEED * (1 - abs(bearing)), pose.distance_to(path[-1]))
        return speed, speed * 2 * math.sin(bearing) / pose.distance_to(carrot)

    def _obstacles(self) -> Array:
        """The scan's nearby points, as seen from the robot."""
        points = self._sensors.pose().inverse().apply(self._sensors.scan().points)
        return points[norm(points) < self._radius + 0.2]

    def _clear(self, obstacles: Array, bearing: float, distance: float) -> bool:
        ahead, aside = Pose(yaw=-bearing).apply(obstacles).T
        gaps = np.hypot(np.maximum(ahead - distance, 0), aside)
        return not ((ahead > 0.02) & (gaps < self._radius + 0.003)).any()

    def _plan(self, start: Array, goal: Array) -> Array | None:
        grid = self._sensors.map()
        nearby = grid.part(grid.span(np.array([start, goal]), 1.5))
        for area in (nearby, grid):
            if (path := self._plan_in(area, start, goal)) is not None:
                return densify(path, 0.05)
        return None

    def _plan_in(self, grid: Grid, start: Array, goal: Array) -> Array | None:
        costmap, _ = Costmap.inflate(grid, self._radius, start)
        line = np.array([start, goal])
        if costmap.line_cost(line) <= 1.1 * norm(goal - start):
            return line
        gaps = grid.ranges_from(goal)
        gaps[~costmap.reachable(start)] = np.inf
        if gaps.min() > PLANNER_TOLERANCE:
            return None
        return costmap.cheapest(start, gaps == gaps.min())


def _turn_rate(error: float) -> float:
    return math.copysign(min(TURN_RATE, max(3 * abs(error), 0.15)), error)
