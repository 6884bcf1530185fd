"""The motion service: drives our routes through Nav2, a leg at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from evolife.cancel import Cancel
from evolife.errors import Failure, Status
from evolife.geometry import Array, Pose, along, heading, length, wrap
from evolife.mapping.legs import BODY, LegTracker, posts
from evolife.ports import Base, Ending, Sensors
from evolife.waypoints.goals import STOPS_SHORT, Goal
from evolife.waypoints.routes import Route
from evolife.waypoints.service import Waypoints

TICK = 0.1
NEW_LEG_AFTER = 0.6  # metres gained
NEW_LEG_WITHIN = 0.4  # metres from the leg's end, which is before Nav2 would stop there
STRAYED = 0.25  # metres lost
AT_GOAL = 0.35  # a little over Nav2's own tolerance
DOOR_PATIENCE = 2.0  # seconds that a barrier gets to clear by itself
STALL_PATIENCE = 5.0  # seconds, which is before Nav2 would back up over floor that is unseen
PERSON_PAUSE = 0.5  # seconds
BRAKING = 0.25  # metres
MOST_PAUSES = 16  # at one spot
FACING, STRAIGHT = math.radians(8), math.radians(4)
CREEPING = 0.005  # metres a tick
NUDGE = 0.6  # metres
MOST_SETBACKS = 5
MOVE_ENDINGS = ("blocked", "unreachable", "cancelled", "out_of_distance")


@dataclass(frozen=True)
class Move:
    status: Status
    pose: Pose
    driven: float
    barriers: list[Pose]  # what blocked it, if that is known
    person: bool = False  # someone stands in the way


class Motion(Protocol):
    def go_to(self, goal: Goal, limit: float, cancel: Cancel) -> Move:
        """Drives to a goal, and no further than `limit` metres."""

    def turn(self, angle: float, cancel: Cancel) -> Move: ...

    def advance(self, distance: float, cancel: Cancel) -> Move: ...


class Trip:
    """One motion in progress: its odometer, and the reasons to end it early."""

    def __init__(
        self,
        base: Base,
        sensors: Sensors,
        radius: float,
        tracker: LegTracker,
        limit: float,
        cancel: Cancel,
    ) -> None:
        self._radius = radius
        self._base, self._sensors, self._limit, self._cancel = base, sensors, limit, cancel
        self.pose = sensors.pose()
        self.driven = 0.0
        self.barriers: list[Pose] = []
        self.person = False
        self._tracker, self.legs = tracker, np.zeros((0, 2))
        self.strayed = False  # Nav2 set off some other way than ours
        self._pauses: list[float] = []  # the odometer at each

    def pause(self) -> None:
        self._pauses.append(self.driven)

    @property
    def paused_too_long(self) -> bool:
        return sum(at > self.driven - AT_GOAL for at in self._pauses) > MOST_PAUSES

    def measure(self) -> None:
        pose = self._sensors.pose()
        self.driven += self.pose.distance_to(pose.xy)
        self.pose = pose

    def check(self) -> None:
        if self._cancel.due:
            raise Failure("cancelled", "The motion was cancelled.")
        if self.driven >= self._limit:
            raise Failure("out_of_distance", "The motion used up its distance.")

    def tick(self) -> Ending | None:
        self.check()
        ending = self._base.wait(TICK)
        self.measure()
        scan = self._sensors.scan()
        self.legs = self._tracker.legs(posts(scan), scan.stamp)
        return ending

    def wait(self, seconds: float) -> None:
        self._base.stop()
        for _ in range(round(seconds / TICK)):
            self.tick()

    def face(self, yaw: float) -> None:
        if abs(angle := wrap(yaw - self.pose.yaw)) > FACING:
            self.spin(angle)

    def spin(self, angle: float) -> Status:
        self._base.spin(angle, self._cancel)
        while (ending := self.tick()) is None:
            pass
        return "ok" if ending == "arrived" else "blocked"

    def drive(self, distance: float) -> Status:
        self._base.drive(distance, self._cancel)
        before = self.pose
        while (ending := self.tick()) is None and not self._stops_for_someone(before):
            before = self.pose
        return "ok" if ending == "arrived" else "blocked"

    def _stops_for_someone(self, before: Pose) -> bool:
        """Nav2 knows only of legs, and would drive into the body above them."""
        forward = before.inverse().apply(self.pose.xy)[0]
        if abs(forward) < CREEPING:
            return False
        ahead, aside = self.pose.inverse().apply(self.legs).T
        ahead = ahead * np.sign(forward)
        gaps = np.hypot(np.maximum(ahead - BRAKING, 0), aside)
        self.person = bool(((ahead > 0.05) & (gaps < self._radius + BODY)).any())
        if self.person:
            self._base.stop()
            self.pause()
        return self.person

    def follow(self, leg: Pose, last: bool) -> Ending | None:
        """Drives until the leg ends or, returning None, until it is time for the next."""
        self.check()
        if self.person:  # Nav2 would set off in a curve
            self.face(heading(leg.xy - self.pose.xy))
            self.person = False
        self._base.navigate(leg, self._cancel)
        first, least, stalled, before = self.pose.distance_to(leg.xy), math.inf, 0.0, self.pose
        while (ending := self.tick()) is None:
            if self._stops_for_someone(before):
                break
            before = self.pose
            # Progress is nearing the end or turning to it. Nav2's recoveries get nowhere.
            gap = self.pose.distance_to(leg.xy)
            turn = self.pose.bearing_to(leg.xy) if gap > AT_GOAL else wrap(leg.yaw - before.yaw)
            left = gap + abs(turn) / 4 + (gap > AT_GOAL)
            least, stalled = (left, 0.0) if left < least - 0.1 else (least, stalled + TICK)
            self.strayed = gap > first + STRAYED
            if stalled > STALL_PATIENCE or self.strayed:
                return "failed"
            if gap > NEW_LEG_WITHIN and first - gap > NEW_LEG_AFTER:
                break
            if gap <= NEW_LEG_WITHIN and first - gap > 0.1 and not last:
                break
        return ending


class MotionService:
    def __init__(
        self,
        base: Base,
        sensors: Sensors,
        waypoints: Waypoints,
        glance: Callable[[], None],
        radius: float,
    ) -> None:
        """`glance` has perception take a keyframe."""
        self._base, self._sensors, self._waypoints = base, sensors, waypoints
        self._glance, self._radius, self._tracker = glance, radius, LegTracker()

    def go_to(self, goal: Goal, limit: float, cancel: Cancel) -> Move:
        return self._move(lambda trip: self._drive_to(goal, trip), cancel, limit)

    def turn(self, angle: float, cancel: Cancel) -> Move:
        return self._move(lambda trip: trip.spin(angle), cancel)

    def advance(self, distance: float, cancel: Cancel) -> Move:
        def drive(trip: Trip) -> Status:
            # Nav2 checks its own costmap, which lacks what only depth saw.
            if not math.isclose(self._waypoints.room_to_move(distance), distance):
                return "blocked"
            return trip.drive(distance)

        return self._move(drive, cancel)

    def _move(
        self, motion: Callable[[Trip], Status], cancel: Cancel, limit: float = math.inf
    ) -> Move:
        trip = Trip(self._base, self._sensors, self._radius, self._tracker, limit, cancel)
        try:
            trip.check()
            status = motion(trip)
        except Failure as failure:
            if cancel.cause:
                cancel.check()
            if failure.status not in MOVE_ENDINGS:
                raise
            status = failure.status
        finally:
            self._base.stop()
        trip.measure()
        return Move(
            status, trip.pose, trip.driven, trip.barriers, status == "blocked" and trip.person
        )

    def _drive_to(self, goal: Goal, trip: Trip) -> Status:
        setbacks, driving = 0, False
        waited: Pose | None = None  # for this barrier
        while setbacks < MOST_SETBACKS:
            route, began = self._waypoints.route(goal), trip.driven
            gap = trip.pose.distance_to(route.leg.xy)
            if trip.paused_too_long:
                trip.person = bool(len(trip.legs)) or route.pause == "wait"
                return "blocked"
            if route.pause and route.last_leg and gap <= AT_GOAL:
                self._pause(route, trip)
                driving = False
                continue
            if route.brink and (gap > STOPS_SHORT or not route.last_leg):
                driving = False
                if not self._straight_to(route.leg.xy, trip):
                    trip.pause()
                    self._glance()
                continue
            if route.disputed and gap > NUDGE and self._nudge(route, trip):
                driving = False
                continue
            ending = trip.follow(route.leg, route.last_leg)
            replaced, driving = driving, ending is None
            if driving:
                continue
            # Nav2 reports success well short of a goal that it cannot reach, so we measure.
            arrived = ending == "arrived" and trip.pose.distance_to(route.leg.xy) <= AT_GOAL
            if arrived and route.pause:
                continue
            if arrived and route.last_leg:
                if not route.barriers:
                    if goal.reach and goal.gap_from(trip.pose.xy) > goal.reach + STOPS_SHORT:
                        self._creep(route.leg, trip)
                    return "ok"
                if waited and route.barriers[0].distance_to(waited.xy) < AT_GOAL:
                    trip.barriers = route.barriers
                    return "blocked"
                waited = route.barriers[0]
                trip.pause()
                trip.wait(DOOR_PATIENCE)
                self._glance()
            elif replaced and ending == "arrived":
                continue  # Nav2 keeps to the old leg for up to a second, and may have ended that
            elif not arrived or trip.driven - began < 0.05:
                setbacks += 1
                nav2_at_fault = trip.strayed or route.disputed
                if not (nav2_at_fault and self._nudge(self._waypoints.route(goal), trip)):
                    self._learn_from_setback(goal, trip)
        return "blocked"

    def _pause(self, route: Route, trip: Trip) -> None:
        trip.pause()
        if route.pause == "wait":
            trip.wait(PERSON_PAUSE)
        else:
            self._base.stop()
            trip.face(route.leg.yaw)
            self._glance()

    def _creep(self, spot: Pose, trip: Trip) -> None:
        """Closes the gap that Nav2 leaves, where the object is only just within reach."""
        self._straight_to(spot.xy, trip)
        trip.spin(wrap(spot.yaw - trip.pose.yaw))

    def _nudge(self, route: Route, trip: Trip) -> bool:
        """Drives straight along the route for a bit, where only Nav2's map bars the way."""
        return self._straight_to(along(route.points, NUDGE), trip)

    def _straight_to(self, spot: Array, trip: Trip) -> bool:
        """As far as there is room. False if there is none, or if something stopped it."""
        self._base.stop()
        # SLAM may shift the map under the robot as it turns, so a second turn trims the first.
        for _ in range(2):
            if abs(bearing := trip.pose.bearing_to(spot)) > STRAIGHT:
                trip.spin(bearing)
        room = self._waypoints.room_to_move(trip.pose.distance_to(spot))
        return room > 0 and trip.drive(room) == "ok"

    def _learn_from_setback(self, goal: Goal, trip: Trip) -> None:
        """Something that our map lacks is in the way: put it there, so the next route avoids it."""
        points = self._waypoints.route(goal).points
        if length(points) > AT_GOAL:
            self._waypoints.mark_obstacle(Pose.at(along(points, AT_GOAL)))
