"""The waypoints service."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evolife.config import RobotConfig
from evolife.geometry import JUMP, Array, Pose, densify
from evolife.mapping.grid import FREE, UNKNOWN, Grid
from evolife.mapping.masks import union
from evolife.perception.frame import MAX_DEPTH
from evolife.perception.service import Keyframe
from evolife.ports import Sensors
from evolife.waypoints.candidates import Candidate, propose
from evolife.waypoints.goals import Goal
from evolife.waypoints.routes import Route, Router
from evolife.waypoints.working_map import Snapshot, WorkingMap

TRAIL_POINTS, LANE_POINTS = 2000, 20
REACHES = (10.0, 30.0, math.inf)  # metres, so that a decision costs no more on a larger floor


@dataclass(frozen=True, eq=False)
class Overview:
    grid: Grid
    looked: Grid  # FREE where the camera has looked
    trail: Array
    route: Array  # the latest that was planned
    pose: Pose


class Waypoints(Protocol):
    def candidates(self, since: float) -> list[Candidate]:
        """`since` is when the search began, on the robot's clock."""

    def route(self, goal: Goal) -> Route: ...

    def room_to_move(self, distance: float) -> float:
        """How much of a straight move is clear. Negative is backwards."""

    def mark_obstacle(self, at: Pose) -> None: ...

    def overview(self) -> Overview: ...


class WaypointsService:
    def __init__(self, sensors: Sensors, robot: RobotConfig) -> None:
        self._sensors = sensors
        self._map = WorkingMap(robot.radius)
        self._router = Router(robot.radius, self._map.floor)
        self._trail: deque[Array] = deque(maxlen=TRAIL_POINTS)
        self._route = np.zeros((0, 2))
        self._odom: Pose | None = None
        self._zones: list[Grid] = []
        self._owners_masks: list[Grid] = []

    def add_keyframe(self, keyframe: Keyframe) -> None:
        self._follow_slam(keyframe.frame.pose)
        self._map.add(keyframe)
        pose = keyframe.frame.pose
        self._router.lookout.saw_from(pose)
        if not self._trail or pose.distance_to(self._trail[-1]) > 0.1:
            self._trail.append(pose.xy)

    def set_remembered_map(self, grid: Grid | None) -> None:
        self._map.remember(grid)
        if grid is None:
            self._router.abandon()

    def set_remembered_floor(self, grid: Grid | None) -> None:
        self._map.remember_floor(grid)

    def set_barriers(self, barriers: list[Pose]) -> None:
        self._map.barriers = barriers

    def set_glass(self, panes: list[Pose]) -> None:
        self._map.glazing.remember(panes)

    def set_keep_out(self, mask: Grid) -> None:
        self._zones = [mask]
        self._map.keep_out = union(self._zones + self._owners_masks)

    def set_owners_masks(self, masks: list[Grid]) -> None:
        self._owners_masks = masks
        self._map.keep_out = union(self._zones + self._owners_masks)

    def candidates(self, since: float) -> list[Candidate]:
        for reach in REACHES:
            snapshot, pose = self._now(reach)
            found = propose(snapshot, pose, np.array([*self._trail, pose.xy]), since)
            if found is not None:
                break
        return found or []

    def route(self, goal: Goal) -> Route:
        snapshot, pose = self._now()
        trail = densify(np.array([*self._trail, pose.xy, pose.xy][-LANE_POINTS:]), 0.1)
        footing = self._map.footing(snapshot, pose.xy)
        route = self._router.route(snapshot, footing, pose, goal, trail)
        self._route = route.points
        return route

    def room_to_move(self, distance: float) -> float:
        snapshot, pose = self._now(abs(distance) + MAX_DEPTH)
        steps = np.linspace(0, distance, math.ceil(abs(distance) / 0.025) + 1)
        points = pose.apply(np.outer(steps, [1, 0]))
        clear = np.isfinite(snapshot.costmap.at(points)) & (snapshot.grid.at(points) == FREE)
        clear &= ~self._map.footing(snapshot, pose.xy).is_doubtful(points)
        in_the_way = self._router.giving_way.in_the_way
        clear &= [not in_the_way(snapshot.legs, points[[0, n]]) for n in range(len(points))]
        return float(steps[max(clear.cumprod().sum() - 1, 0)])

    def mark_obstacle(self, at: Pose) -> None:
        self._map.mark_obstacle(at.xy)

    def overview(self) -> Overview:
        snapshot, pose = self._now()
        looked = snapshot.grid.holding(np.where(snapshot.looked, FREE, UNKNOWN).astype(np.int8))
        trail = np.array([*self._trail, pose.xy])
        return Overview(snapshot.grid.trimmed(), looked, trail, self._route, pose)

    def _now(self, reach: float = math.inf) -> tuple[Snapshot, Pose]:
        today, scan, pose = self._sensors.map(), self._sensors.scan(), self._sensors.pose()
        self._follow_slam(pose)
        return self._map.snapshot(today, scan, pose.xy, reach), pose

    def _follow_slam(self, pose: Pose) -> None:
        """What the camera saw would otherwise stay behind, as obstacles on open floor."""
        odom = self._sensors.odom()
        jump, self._odom = odom @ (self._odom or odom).inverse(), odom
        if jump.shifts(pose.xy) > JUMP:
            self._map.follow(jump, pose.xy)
            self._trail = deque(map(jump.apply, self._trail), TRAIL_POINTS)
