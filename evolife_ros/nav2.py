"""The base port, on Nav2's actions."""

import time
from typing import Any

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from nav2_msgs.action import BackUp, DriveOnHeading, NavigateToPose, Spin

from evolife.cancel import POLL_SECONDS, Cancel
from evolife.geometry import Pose
from evolife.ports import STEP_SPEED, Ending
from evolife_ros.calls import ActionCall, SentGoal
from evolife_ros.convert import pose_message
from evolife_ros.node import Node

TIME_ALLOWANCE = Duration(sec=30)


class Nav2Base:
    """Follows only its newest goal, so one that we replaced never looks like one that failed."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._navigate = ActionCall(node, "navigate_to_pose", NavigateToPose)
        self._spin = ActionCall(node, "spin", Spin)
        self._forward = ActionCall(node, "drive_on_heading", DriveOnHeading)
        self._backward = ActionCall(node, "backup", BackUp)
        self._goal: SentGoal | None = None

    def navigate(self, goal: Pose, cancel: Cancel) -> None:
        request = NavigateToPose.Goal()
        # The stamp stays zero, which means "latest": a real one would age out of Nav2's TF buffer.
        request.pose.header.frame_id = self._node.config.robot.map_frame
        request.pose.pose = pose_message(goal)
        self._goal = self._navigate.send(request, cancel)

    def spin(self, angle: float, cancel: Cancel) -> None:
        self._begin(self._spin, Spin.Goal(target_yaw=float(angle)), cancel)

    def drive(self, distance: float, cancel: Cancel) -> None:
        action, kind = (self._forward, DriveOnHeading) if distance > 0 else (self._backward, BackUp)
        self._begin(
            action, kind.Goal(target=Point(x=float(abs(distance))), speed=STEP_SPEED), cancel
        )

    def wait(self, seconds: float) -> Ending | None:
        # A simulator's clock may run faster than the wall's, or stand still.
        until, until_on_wall = self._node.now() + seconds, time.monotonic() + seconds
        while self._node.now() < until and time.monotonic() < until_on_wall:
            if self._goal is None:
                time.sleep(POLL_SECONDS / 2)
            elif self._goal.wait(POLL_SECONDS / 2):
                status, self._goal = self._goal.result.result().status, None
                return "arrived" if status == GoalStatus.STATUS_SUCCEEDED else "failed"
        return None

    def stop(self) -> None:
        goal, self._goal = self._goal, None
        if goal:
            goal.cancel()

    def _begin(self, action: ActionCall, request: Any, cancel: Cancel) -> None:
        self.stop()
        request.time_allowance = TIME_ALLOWANCE
        self._goal = action.send(request, cancel)
