"""The motion service: drives our routes through Nav2, a leg at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from evolife.cancel import Cancel
from evolife.errors import Failure, Status
from evolife.geometry import Pose, along, length, wrap
from evolife.ports import Base, Ending, Sensors
from evolife.waypoints.goals import STOPS_SHORT, Goal
from evolife.waypoints.service import Waypoints

TICK = 0.1
NEW_LEG_AFTER = 0.6  # metres gained
NEW_LEG_WITHIN = 0.4  # metres from the leg's end, which is before Nav2 would stop there
AT_GOAL = 0.35  # a little over Nav2's own tolerance
DOOR_PATIENCE = 2.0  # seconds that a barrier gets to clear by itself
STALL_PATIENCE = 9.0  # seconds, which is before Nav2 would start to spin and back up
MOST_SETBACKS = 5
MOVE_ENDINGS = ("blocked", "unreachable", "cancelled", "out_of_distance")


@dataclass(frozen=True)
class Move:
    status: Status
    pose: Pose
    driven: float
    barriers: list[Pose]  # what blocked it, if that is known


class Motion(Protocol):
    def go_to(self, goal: Goal, limit: float, cancel: Cancel) -> Move:
        """Drives to a goal, and no further than `limit` metres."""

    def turn(self, angle: float, cancel: Cancel) -> Move: ...

    def advance(self, distance: float, cancel: Cancel) -> Move: ...


class Trip:
    """One motion in progress: its odometer, and the reasons to end it early."""

    def __init__(self, base: Base, sensors: Sensors, limit: float, cancel: Cancel) -> None:
        self._base, self._sensors, self._limit, self._cancel = base, sensors, limit, cancel
        self.pose = sensors.pose()
        self.driven = 0.0
        self.barriers: list[Pose] = []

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
        return ending

    def spin(self, angle: float) -> Status:
        self._base.spin(angle, self._cancel)
        return self._finish()

    def drive(self, distance: float) -> Status:
        self._base.drive(distance, self._cancel)
        return self._finish()

    def _finish(self) -> Status:
        while (ending := self.tick()) is None:
            pass
        return "ok" if ending == "arrived" else "blocked"

    def follow(self, leg: Pose, last: bool) -> Ending | None:
        """Drives until the leg ends or, returning None, until it is time for the next."""
        self.check()
        self._base.navigate(leg, self._cancel)
        first = least = self.pose.distance_to(leg.xy)
        stalled = 0.0
        while (ending := self.tick()) is None:
            # Progress is what brings the end nearer. Nav2's recoveries drive, and get nowhere.
            gap = self.pose.distance_to(leg.xy)
            least, stalled = (gap, 0.0) if gap < least - 0.1 else (least, stalled + TICK)
            if stalled > STALL_PATIENCE:
                return "failed"
            if gap > NEW_LEG_WITHIN and first - gap > NEW_LEG_AFTER:
                break
            if gap <= NEW_LEG_WITHIN and first - gap > 0.1 and not last:
                break
        return ending


class MotionService:
    def __init__(self, base: Base, sensors: Sensors, waypoints: Waypoints) -> None:
        self._base, self._sensors, self._waypoints = base, sensors, waypoints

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
        trip = Trip(self._base, self._sensors, limit, cancel)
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
        return Move(status, trip.pose, trip.driven, trip.barriers)

    def _drive_to(self, goal: Goal, trip: Trip) -> Status:
        setbacks, waited, driving = 0, False, False
        while setbacks < MOST_SETBACKS:
            route, began = self._waypoints.route(goal), trip.driven
            ending = trip.follow(route.leg, route.last_leg)
            replaced, driving = driving, ending is None
            if driving:
                continue
            # Nav2 reports success well short of a goal that it cannot reach, so we measure.
            arrived = ending == "arrived" and trip.pose.distance_to(route.leg.xy) <= AT_GOAL
            if arrived and route.last_leg:
                if not route.barriers:
                    if goal.reach and goal.gap_from(trip.pose.xy) > goal.reach + STOPS_SHORT:
                        self._creep(route.leg, trip)
                    return "ok"
                if waited:
                    trip.barriers = route.barriers
                    return "blocked"
                waited = True
                for _ in range(round(DOOR_PATIENCE / TICK)):
                    trip.tick()
            elif replaced and ending == "arrived":
                continue  # Nav2 keeps to the old leg for up to a second, and may have ended that
            elif not arrived or trip.driven - began < 0.05:
                setbacks += 1
                self._learn_from_setback(goal, trip)
        return "blocked"

    def _creep(self, spot: Pose, trip: Trip) -> None:
        """Closes the gap that Nav2 leaves, where the object is only just within reach."""
        if trip.spin(trip.pose.bearing_to(spot.xy)) == "ok":
            room = self._waypoints.room_to_move(trip.pose.distance_to(spot.xy))
            if room > 0:
                trip.drive(room)
        trip.spin(wrap(spot.yaw - trip.pose.yaw))

    def _learn_from_setback(self, goal: Goal, trip: Trip) -> None:
        """Something that our map lacks is in the way: put it there, so the next route avoids it."""
        points = self._waypoints.route(goal).points
        if length(points) > AT_GOAL:
            self._waypoints.mark_obstacle(Pose.at(along(points, AT_GOAL)))
