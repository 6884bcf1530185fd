"""Following directions: many readings of them are tried against the map, and the likely ones kept."""

from collections.abc import Sequence

import cv2
import numpy as np

from evolife.agent.planners.directions import Leg, legs
from evolife.geometry import Array, Pose, norm
from evolife.mapping.costmap import Costmap, Search
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, dilate
from evolife.waypoints.service import Overview
from evolife.words import relevance

READINGS = 600
STEP = 0.1
CELL = 0.125
ANGLE_ERRORS = np.radians([14, 14, 14, 30])  # people mostly say the nearest eighth of a circle
UNSAID_METRES = 3.5
# Log-likelihoods of what a reading runs into.
WALL, UNKNOWN_METRE, SEARCHED_END, LANDMARK = -2.5, -0.08, -1.5, 1.5
LANDMARK_RANGE = 1.5
OFF_COURSE_COST, OBSTACLE_COST = 1.0, 40.0
Landmarks = Sequence[tuple[str, Array]]


class Hint:
    def __init__(self, answer: str, pose: Pose) -> None:
        self.answer, self._pose, self._legs = answer, pose, legs(answer)
        self.length = sum(leg.metres or UNSAID_METRES for leg in self._legs)
        self.ends = np.zeros((0, 2))  # where the goal may be, after `fit`
        self._to_go: Grid | None = None

    def fit(self, overview: Overview, landmarks: Landmarks, suspects: Sequence[Array]) -> bool:
        """`suspects` are things that may be the goal. False if the answer points nowhere."""
        if self._legs:
            courses = self._courses(overview, landmarks, suspects)
        elif named := _named(self.answer, landmarks):
            courses = np.array(named)[:, None]
            self.length = float(norm(courses - self._pose.xy).max())
        else:
            return False
        self.ends = ends = courses[:, -1]
        goal = ends[(norm(ends[:, None] - ends[None, ::4]) < 1.0).sum(axis=1).argmax()]
        self._to_go = _cost_to_go(overview, courses, goal)
        return True

    def to_go(self, points: Array) -> Array:
        """About how many metres are left from each point, counting more off the course."""
        assert self._to_go is not None
        return self._to_go.cells[self._to_go.index(points)]

    def share_near(self, point: Array) -> float:
        """The share of readings that end near a point."""
        return float((norm(self.ends - point) < 1.2 + 0.05 * self.length).mean())

    def _courses(self, overview: Overview, landmarks: Landmarks, suspects: Sequence[Array]) -> Array:
        """A particle filter over the legs. Each course is a row of corners."""
        rng = np.random.default_rng(0)
        walls = overview.grid.holding(dilate(overview.grid.cells == OCCUPIED))
        courses, facing = np.tile(self._pose.xy, (READINGS, 1, 1)), self._pose.yaw
        for leg in self._legs:
            facing += leg.turn
            last, starts = leg is self._legs[-1], courses[:, -1]
            angles = facing + rng.normal(0, rng.choice(ANGLE_ERRORS, READINGS))
            ways, metres = np.column_stack([np.cos(angles), np.sin(angles)]), _metres(leg, rng)
            ends = starts + ways * metres[:, None]

            # The last stretch runs into the goal itself, or into the table under it.
            walked = np.maximum(metres - (1.0 if last else 0.0), 0)[:, None]
            marks = np.minimum(np.arange(0, metres.max(), STEP), walked)
            points = starts[:, None] + marks[..., None] * ways[:, None]
            flat = points.reshape(-1, 2)
            hits = walls.at(flat, False).reshape(marks.shape).astype(int)
            unknown = (overview.grid.at(flat) == UNKNOWN).reshape(marks.shape) & (marks < walked)
            score = WALL * np.minimum((np.diff(hits) > 0).sum(axis=1), 3)
            score += UNKNOWN_METRE * STEP * unknown.sum(axis=1)
            if named := _named(leg.said, landmarks):
                score += LANDMARK * _near(ends[:, None] if last else points[:, ::5], named)
            if last:
                searched = (overview.looked.at(ends) == FREE) * SEARCHED_END
                score += np.where(_near(ends[:, None], suspects), LANDMARK, searched)

            weights = np.exp(score - score.max())
            kept = rng.choice(READINGS, READINGS, p=weights / weights.sum())
            courses = np.concatenate([courses, ends[:, None]], axis=1)[kept]
        return courses


def _metres(leg: Leg, rng: np.random.Generator) -> Array:
    if leg.metres is None:
        return UNSAID_METRES * rng.lognormal(0, 0.7, READINGS)
    return np.abs(rng.normal(leg.metres, 0.35 + 0.08 * leg.metres, READINGS)) + STEP


def _named(said: str, landmarks: Landmarks) -> list[Array]:
    return [point for label, point in landmarks if relevance(label, said) == 1]


def _near(points: Array, spots: Sequence[Array]) -> Array:
    """For each row of points, whether one of them is near one of the spots."""
    if not len(spots):
        return np.zeros(len(points), bool)
    return norm(points[:, :, None] - np.array(spots)).min(axis=(1, 2)) < LANDMARK_RANGE


def _cost_to_go(overview: Overview, courses: Array, goal: Array) -> Grid:
    courses = courses[::4]
    layout = Grid.around(np.vstack([*courses, overview.pose.xy]), 6.0, CELL)
    traffic = np.zeros(layout.cells.shape, np.uint8)
    cv2.polylines(traffic, list(np.rint(layout.pixels(courses)).astype(np.int32)), False, 1)
    followed = cv2.GaussianBlur(traffic.astype(np.float32), (0, 0), 0.6 / CELL)
    cost = 1 + OFF_COURSE_COST * (1 - np.minimum(3 * followed, 1))
    blocked = overview.grid.holding(dilate(overview.grid.cells == OCCUPIED, 3).view(np.uint8))
    cost[blocked.onto(layout, 0) > 0] = OBSTACLE_COST
    cost[layout.span(goal, 0.5)] = 1  # an object is in an obstacle, or on one
    return layout.holding(Search(Costmap(layout, cost), goal).totals)
