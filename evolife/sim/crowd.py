"""People who get in the robot's way. The camera sees their bodies, and the lidar their legs."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from evolife.geometry import Array, Pose, along, heading, length, norm
from evolife.sim.conditions import Conditions
from evolife.sim.floorplan import ROBOT_RADIUS, FloorPlan

BODY_RADIUS, LEG_RADIUS, STATURE = 0.22, 0.06, 1.7  # metres
LEGS = [[0, 0.1], [0, -0.1]]
PACE = 1.0  # metres a second
TURNS_BACK_AT = 0.7  # metres from the robot
NOTICES_AT = 2.5  # metres from the robot
SETS_OUT_BEYOND, STANDS_BEYOND = 3.0, 0.8  # metres from the robot


class Walker:
    """Walks to and fro along a path, and turns back for the robot."""

    def __init__(self, path: Array) -> None:
        self._path, self._length = path, length(path)
        self._mark, self._way = 0.0, 1
        self.pose = Pose.at(path[0])

    def move(self, seconds: float, robot: Array) -> None:
        mark = self._mark + self._way * PACE * seconds
        here, there = along(self._path, [self._mark, mark])
        too_near = norm(there - robot) < min(TURNS_BACK_AT, norm(here - robot))
        if too_near or not 0 <= mark <= self._length:
            self._way *= -1
        else:
            self._mark, self.pose = mark, Pose.at(there, heading(there - here))


class Crowd:
    """Walkers who come towards where the robot woke, and one person who stands in its way."""

    def __init__(
        self, plan: FloorPlan, conditions: Conditions, robot: Array, rng: np.random.Generator
    ) -> None:
        paths = (plan.way_from_afar(robot, SETS_OUT_BEYOND, rng) for _ in range(conditions.walkers))
        self.walkers = [Walker(path) for path in paths if path is not None]
        self.stander: Pose | None = None
        self._stays = conditions.standing_seconds
        self._stood: float | None = None  # seconds since the robot came near

    @property
    def poses(self) -> list[Pose]:
        return [walker.pose for walker in self.walkers] + self.standing

    @property
    def standing(self) -> list[Pose]:
        return [self.stander] if self.stander else []

    def stand_at(self, spot: Pose | None) -> None:
        self.stander, self._stood = spot, None

    def stand_in(self, route: Array, plan: FloorPlan) -> None:
        """In a doorway on a route, or else half way along it."""
        line = shapely.LineString(route)
        doors = [way.pose for way in plan.doorways if way.across().intersects(line)]
        spots = [door @ Pose(yaw=math.pi / 2) for door in doors]
        spots.append(Pose.at(along(route, length(route) / 2)))
        self.stand_at(next((s for s in spots if s.distance_to(route[0]) > STANDS_BEYOND), None))

    def move(self, seconds: float, robot: Array) -> None:
        for walker in self.walkers:
            walker.move(seconds, robot)
        if self.stander and (self._stood or self.stander.distance_to(robot) < NOTICES_AT):
            self._stood = (self._stood or 0.0) + seconds
            if self._stood >= self._stays:
                self.stander = None

    def stops(self, start: Array, end: Array) -> bool:
        """Whether that step would take the robot into someone."""
        touching = ROBOT_RADIUS + BODY_RADIUS
        return any(p.distance_to(end) < min(touching, p.distance_to(start)) for p in self.poses)


def ranges_to_legs(people: Sequence[Pose], lidar: Pose, beams: Array) -> Array:
    """For each unit vector of `beams`, in the lidar's frame. Infinite where it meets no leg."""
    ranges = np.full(len(beams), np.inf)
    for person in people:
        for leg in (lidar.inverse() @ person).apply(LEGS):
            towards = beams @ leg
            square = towards**2 - (leg @ leg - LEG_RADIUS**2)
            reach = towards - np.sqrt(np.maximum(square, 0))
            ranges = np.where((square > 0) & (reach > 0), np.minimum(ranges, reach), ranges)
    return ranges
