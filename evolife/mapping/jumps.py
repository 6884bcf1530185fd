"""Telling SLAM's corrections from its wobble."""

import math

from evolife.geometry import Array, Pose

# Metres, by `Pose.shifts`. A scan matcher's usual 3 cm and 1 degree a keyframe come to 0.08.
LEAST_JUMP = 0.3
MOST_STEPS = 8


class JumpDetector:
    """Watches the pose of the odometry frame, which SLAM moves when it corrects itself."""

    def __init__(self) -> None:
        self._odom: Pose | None = None

    def update(self, odom: Pose, robot: Array) -> Pose | None:
        """How the map has moved around the robot since the last call, if it has jumped."""
        jump, self._odom = odom @ (self._odom or odom).inverse(), odom
        return jump if jump.shifts(robot) > LEAST_JUMP else None


def parts_of(jump: Pose, robot: Array) -> list[Pose]:
    """Growing shares of a jump, up to all of it. A loop closure moves older floor by less."""
    steps = min(math.ceil(jump.shifts(robot) / LEAST_JUMP), MOST_STEPS)
    before = jump.inverse().apply(robot)
    shares = [step / steps for step in range(1, steps + 1)]
    return [
        Pose.at(before + share * (robot - before), share * jump.yaw) @ Pose.at(-before)
        for share in shares
    ]
