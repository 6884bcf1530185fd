"""Since when today's frame has held still. Views from either side of a shift do not add up."""

from collections.abc import Callable

from evolife.geometry import JUMP, Array, Pose

UNDER_WAY = 3  # keyframes that may have been taken before a shift, and arrive after it


class Steadiness:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self.since = clock, clock()
        self.corrected_at = 0.0  # by SLAM
        self._odom: Pose | None = None
        self._unsteady = 0

    def update(self, odom: Pose, robot: Array) -> None:
        """For each keyframe."""
        jump, self._odom = odom @ (self._odom or odom).inverse(), odom
        if jump.shifts(robot) > JUMP:
            self.corrected_at = self._clock()
            self.shift()
        elif self._unsteady:
            self.since, self._unsteady = self._clock(), self._unsteady - 1

    def shift(self) -> None:
        self.since, self._unsteady = self._clock(), UNDER_WAY
