"""The base port, on Nav2's actions."""

import time
from typing import Any

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from nav2_msgs.action import BackUp, DriveOnHeading, NavigateToPose, Spin

from evolife.cancel import POLL_SECONDS, Cancel
from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.ports import STEP_SPEED, Ending
from evolife_ros.calls import ActionCall, SentGoal, wait_until
from evolife_ros.convert import pose_message
from evolife_ros.node import Node
from evolife_ros.streams import Age

SILENCE = 4.0  # seconds with no feedback, which Nav2 sends ten times a second or more
TIME_ALLOWANCE = Duration(sec=30)
ACTIONS = {
    "navigate_to_pose": NavigateToPose,
    "spin": Spin,
    "drive_on_heading": DriveOnHeading,
    "backup": BackUp,
}


def actions(node: Node) -> dict[str, Any]:
    """Remapped here, since early releases of Jazzy do not remap an action by its name."""
    return {node.resolve_service_name(name): kind for name, kind in ACTIONS.items()}


class Nav2Base:
    """Follows only its newest goal, so one that we replaced never looks like one that failed."""

    def __init__(self, node: Node) -> None:
        self._node = node
        calls = [ActionCall(node, name, kind) for name, kind in actions(node).items()]
        self._navigate, self._spin, self._forward, self._backward = calls
        self._goal: SentGoal | None = None
        self._action, self._give_feedback = self._navigate, set[ActionCall]()
        self._heard = Age(node, SILENCE)

    def navigate(self, goal: Pose, cancel: Cancel) -> None:
        if self._goal and self._goal.wait(0):
            _ending(self._goal)  # it may have been taken from us while we planned
        request = NavigateToPose.Goal()
        # The stamp stays zero, which means "latest": a real one would age out of Nav2's TF buffer.
        request.pose.header.frame_id = self._node.config.robot.map_frame
        request.pose.pose = pose_message(goal)
        self._send(self._navigate, request, cancel)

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
                ended, self._goal = self._goal, None
                return _ending(ended)
            elif self._silent:
                raise Failure("unavailable", "Nav2 has fallen silent in the middle of a move.")
        return None

    def stop(self) -> None:
        goal, self._goal = self._goal, None
        if goal:
            goal.abandon()
            wait_until(lambda: goal.wait(POLL_SECONDS) or self._silent, "Nav2 to stop")

    def _begin(self, action: ActionCall, request: Any, cancel: Cancel) -> None:
        self.stop()
        request.time_allowance = TIME_ALLOWANCE
        self._send(action, request, cancel)

    def _send(self, action: ActionCall, request: Any, cancel: Cancel) -> None:
        def hear(_: object) -> None:
            self._give_feedback.add(action)
            self._heard.see(self._node.now())

        self._goal, self._action = action.send(request, cancel, hear), action
        self._heard.see(self._node.now())

    @property
    def _silent(self) -> bool:
        """DDS takes 20 s to miss a killed server, and never does if it is back by then."""
        return self._action in self._give_feedback and self._heard.stale


def _ending(goal: SentGoal) -> Ending:
    status, error_code = goal.result.result().status, goal.result.result().result.error_code
    if status == GoalStatus.STATUS_SUCCEEDED:
        return "arrived"
    if status == GoalStatus.STATUS_CANCELED or not error_code:  # that is, no obstacle
        raise Failure("cancelled", "Nav2 dropped our goal.")
    return "failed"
