"""A stand-in for Nav2: its four motion actions, on the simulator's own driver.

It keeps Nav2's awkward habits, because our client has to cope with them: it rejects goals until
it is active, aborts a replaced goal with no error code, and drives on when its client dies.
"""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, Vector3
from nav2_msgs.action import BackUp, DriveOnHeading, NavigateToPose, Spin
from rclpy.action import CancelResponse, GoalResponse

from evolife.errors import Failure
from evolife.sim.driver import Behaviour, Code, Driver
from evolife_ros.convert import pose_of
from evolife_ros.main import run
from evolife_ros.node import Node
from evolife_ros.sensors import LIDAR_AND_MAP, RosSensors

NAME = "nav2_stand_in"
BACKUP_CODES = {Code.COLLISION_AHEAD: 714}
TF_ERROR = 102


class Server:
    def __init__(self, node: Node) -> None:
        self._node, self._sensors = node, RosSensors(node, LIDAR_AND_MAP)
        self._commands = node.create_publisher(Twist, "cmd_vel", 1)
        self._newest: Any = None
        self._asked_before = False
        driver = Driver(self._sensors, node.config.robot.radius)
        self._offer(
            NavigateToPose, "navigate_to_pose", lambda g: driver.navigate(pose_of(g.pose.pose))
        )
        self._offer(Spin, "spin", lambda g: driver.spin(g.target_yaw))
        self._offer(DriveOnHeading, "drive_on_heading", lambda g: driver.drive(g.target.x, g.speed))
        self._offer(BackUp, "backup", lambda g: driver.drive(-abs(g.target.x), -abs(g.speed)))

    def _offer(self, kind: Any, name: str, behaviour: Callable[[Any], Behaviour]) -> None:
        async def execute(handle: Any) -> Any:
            self._newest = handle
            code = await self._node.in_worker(
                lambda: self._drive(handle, behaviour(handle.request), kind.Feedback())
            )
            if handle.is_cancel_requested:
                handle.canceled()
            elif code == Code.NONE:
                handle.succeed()
            else:
                handle.abort()
            code = BACKUP_CODES.get(code, code) if kind is BackUp else code
            return kind.Result(error_code=int(code or 0))

        self._node.action_server(
            kind,
            name,
            execute,
            goal_callback=self._admit,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def _admit(self, goal: Any) -> GoalResponse:
        active, self._asked_before = self._asked_before, True
        return GoalResponse.ACCEPT if active else GoalResponse.REJECT

    def _drive(self, handle: Any, behaviour: Behaviour, feedback: Any) -> int | None:
        """The behaviour's error code, or None if its goal was cancelled or replaced."""
        try:
            while self._newest is handle and not handle.is_cancel_requested:
                scan = self._sensors.scan()
                speed, turn_rate = map(float, next(behaviour))
                self._commands.publish(Twist(linear=Vector3(x=speed), angular=Vector3(z=turn_rate)))
                handle.publish_feedback(feedback)
                while self._sensors.scan() is scan and not handle.is_cancel_requested:
                    time.sleep(0.002)
        except StopIteration as end:
            return end.value
        except Failure:
            return TF_ERROR
        finally:
            if self._newest is handle:
                self._commands.publish(Twist())
        return None


build = Server

if __name__ == "__main__":
    run(NAME, "standalone.nav2_server")
