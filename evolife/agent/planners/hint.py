"""Following directions: many readings are tried against the map, and the likely ones kept."""

from collections.abc import Sequence

import cv2
import numpy as np

from evolife.agent.planners.directions import Leg, legs
from evolife.geometry import Array, Pose, along, length, norm
from evolife.mapping.costmap import Costmap, Search
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid, dilate, wall_direction
from evolife.waypoints.service import Overview
from evolife.words import relevance

READINGS = 900
FOLLOWED = 15  # every so many of them marks the way
LOOKAHEAD = 7.0
STEP = 0.1
CELL = 0.125
ANGLE_ERRORS = np.radians([14, 14, 14, 30])  # people mostly say the nearest eighth of a circle
UNSAID_METRES = 3.5
INTO_GOAL = 0.8  # the last stretch runs into the goal itself, or into the table under it
# Log-likelihoods of what a reading runs into.
WALL, UNKNOWN_METRE, SEARCHED_END, LANDMARK = -5.0, -0.05, -0.7, 1.5
LANDMARK_RANGE = 1.5
OFF_COURSE_COST, UNKNOWN_COST, OBSTACLE_COST = 0.7, 6.0, 60.0
Landmarks = Sequence[tuple[str, Array]]


class Hint:
    def __init__(self, answer: str, pose: Pose) -> None:
        self.answer, self._pose, self._legs = answer, pose, legs(answer)
        self.length = sum(leg.metres or UNSAID_METRES for leg in self._legs)
        self.ends = np.zeros((0, 2))  # where the goal may be, after `fit`
        self._to_go: Grid | None = None

    def fit(
        self, overview: Overview, landmarks: Landmarks, suspects: Sequence[Array], driven: float
    ) -> bool:
        """False if the answer points nowhere.

        `suspects` are things that may be the goal, and `driven` is since the answer was given.
        """
        if self._legs:
            courses = self._courses(overview, landmarks, suspects)
        elif named := _named(self.answer, landmarks):
            courses = np.array(named)[:, None]
            self.length = float(norm(courses - self._pose.xy).max())
        else:
            return False
        self.ends = courses[:, -1]
        # Aiming at the goal itself would invite short cuts through walls that we have yet to see.
        ahead = [_ahead(course, overview.pose, driven) for course in courses[::FOLLOWED]]
        aims = np.array([stretch[-1] for stretch, _ in ahead])
        likeliest = (norm(aims[:, None] - aims) < 1.0).sum(axis=1).argmax()
        near = _cost_to_go(overview, [stretch for stretch, _ in ahead], aims[likeliest])
        self._to_go = near.holding(near.cells + ahead[likeliest][1])
        return True

    def to_go(self, points: Array) -> Array:
        """About how many metres are left from each point, counting more off the course."""
        assert self._to_go is not None
        return self._to_go.at(points, np.inf)

    def share_near(self, point: Array) -> float:
        """The share of readings that end near a point."""
        return float((norm(self.ends - point) < 1.2 + 0.05 * self.length).mean())

    def _courses(
        self, overview: Overview, landmarks: Landmarks, suspects: Sequence[Array]
    ) -> Array:
        """A particle filter over the legs. Each course is a row of corners."""
        rng = np.random.default_rng(0)
        walls = overview.grid.holding(dilate(overview.grid.cells == OCCUPIED))
        walls_run = wall_direction(overview.grid.part(overview.grid.span(self._pose.xy, 8.0)))
        courses, facing = np.tile(self._pose.xy, (READINGS, 1, 1)), self._pose.yaw
        for leg in self._legs:
            facing += leg.turn
            last, starts = leg is self._legs[-1], courses[:, -1]
            angles = _angles(facing, leg, walls_run, rng)
            ways, metres = np.column_stack([np.cos(angles), np.sin(angles)]), _metres(leg, rng)
            ends = starts + ways * metres[:, None]

            walked = np.maximum(metres - INTO_GOAL * last, 0)[:, None]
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


def _angles(facing: float, leg: Leg, walls_run: float, rng: np.random.Generator) -> Array:
    angles = facing + rng.normal(0, rng.choice(ANGLE_ERRORS, READINGS))
    # A long way indoors mostly runs along the walls.
    metres = leg.metres or UNSAID_METRES
    square = walls_run + np.round((angles - walls_run) / (np.pi / 2)) * np.pi / 2
    snaps = (abs(square - facing) < np.radians(35)) & (rng.random(READINGS) < metres / (metres + 5))
    return np.where(snaps, square + rng.normal(0, 0.8 / (metres + 2), READINGS), angles)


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


def _ahead(course: Array, robot: Pose, driven: float) -> tuple[Array, float]:
    """The next stretch of a course from where the robot has got to, and the metres after it."""
    total = max(length(course) - INTO_GOAL, 0)
    marks = np.arange(0, min(total, 1.3 * driven + 1) + STEP, 0.25)
    # Of two parts of the course that are as near, the robot is at the one that fits its mileage.
    here = marks[(norm(along(course, marks) - robot.xy) + 0.1 * abs(marks - driven)).argmin()]
    end = min(here + LOOKAHEAD, total)
    return along(course, np.linspace(here, end, 16)), total - end


def _cost_to_go(overview: Overview, courses: Sequence[Array], goal: Array) -> Grid:
    layout = Grid.around(np.vstack([*courses, overview.pose.xy]), 5.0, CELL)
    traffic = np.zeros(layout.cells.shape, np.uint8)
    cv2.polylines(
        traffic, list(np.rint(layout.pixels(np.array(courses))).astype(np.int32)), False, 1
    )
    followed = cv2.GaussianBlur(traffic.astype(np.float32), (0, 0), 0.4 / CELL)
    # The person knows a way, so a short cut across floor that we have not seen is unlikely.
    astray = np.where(overview.grid.onto(layout) == UNKNOWN, UNKNOWN_COST, OFF_COURSE_COST)
    cost = 1 + astray * (1 - np.minimum(2 * followed, 1))
    blocked = overview.grid.holding(dilate(overview.grid.cells == OCCUPIED, 3).view(np.uint8))
    cost[blocked.onto(layout, 0) > 0] = OBSTACLE_COST
    totals = Search(Costmap(layout, cost), goal).totals
    return layout.holding(totals - totals[cost < OBSTACLE_COST].min())
