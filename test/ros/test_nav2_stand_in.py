"""The stand-in must end goals as Nav2 1.3 does."""

import time

import pytest
from action_msgs.msg import GoalStatus as Status
from geometry_msgs.msg import Point
from nav2_msgs.action import DriveOnHeading, NavigateToPose
from rclpy.parameter import Parameter
from worlds import world_of

from evolife.config import Config
from evolife.geometry import Pose
from evolife_ros.calls import ActionCall
from evolife_ros.convert import pose_message
from evolife_ros.sensors import RosSensors
from standalone.launcher import launch
from standalone.programs import NAV2

# The map frame is the world's, and a sealed booth stands in a hall.
HALL = """
start: {at: [0, 0]}
rooms: [{name: Hall, box: [-2, -2, 6, 4]}, {name: Booth, box: [2, 0.7, 3.6, 2.3]}]
"""


class Nav2:
    def __init__(self, node):
        node.set_parameters([Parameter("use_sim_time", value=True)])
        self.navigate = ActionCall(node, "navigate_to_pose", NavigateToPose)
        self.drive = ActionCall(node, "drive_on_heading", DriveOnHeading)
        self.pose = RosSensors(node).pose

    def send(self, x, y, yaw=0.0):
        goal = NavigateToPose.Goal()
        goal.pose.header.frame_id, goal.pose.pose = "map", pose_message(Pose(x, y, yaw))
        return self.navigate.send(goal)


def ending(goal):
    assert goal.wait(90)
    return goal.result.result().status, goal.result.result().result.error_code


@pytest.fixture(scope="module")
def nav2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nav2")
    with launch(world_of(HALL), Config(), folder, speed=8, names=["sim", NAV2]) as graph:
        yield Nav2(graph.node)


def test_an_ordinary_goal_ends_a_little_short(nav2):
    assert ending(nav2.send(-1, 2)) == (Status.STATUS_SUCCEEDED, 0)
    assert 0.1 < nav2.pose().distance_to([-1, 2]) <= 0.25


def test_a_goal_inside_an_obstacle_succeeds_further_off(nav2):
    assert ending(nav2.send(0, -2.05)) == (Status.STATUS_SUCCEEDED, 0)
    assert 0.3 < nav2.pose().distance_to([0, -2.05]) < 0.75


def test_a_goal_outside_the_map_is_aborted(nav2):
    assert ending(nav2.send(50, 0)) == (Status.STATUS_ABORTED, 204)


def test_a_goal_behind_a_wall_is_aborted_after_recoveries(nav2):
    for corner in ((4.8, -0.5), (4.8, 3.2), (1, 3.2), (0.5, 1)):  # until it has seen every side
        ending(nav2.send(*corner))
    before = nav2.pose()
    assert ending(nav2.send(2.8, 1.5)) == (Status.STATUS_ABORTED, 208)
    assert before.distance_to(nav2.pose().xy) == pytest.approx(0.3, abs=0.06)


def test_a_replaced_goal_is_aborted_with_no_code_and_a_cancelled_one_stops(nav2):
    ending(nav2.send(-1, -1))
    first, second = nav2.send(5, -1), nav2.send(5, 3)
    assert ending(first) == (Status.STATUS_ABORTED, 0)
    second.cancel()
    assert ending(second)[0] == Status.STATUS_CANCELED
    time.sleep(0.3)
    stopped = nav2.pose()
    time.sleep(0.5)
    assert nav2.pose() == stopped


def test_drive_on_heading_reports_walls_and_bad_signs(nav2):
    ending(nav2.send(-1, 0, yaw=3.14))
    for speed, code in ((-0.3, 724), (0.3, 723)):
        goal = nav2.drive.send(DriveOnHeading.Goal(target=Point(x=3.0), speed=speed))
        assert ending(goal) == (Status.STATUS_ABORTED, code)
    assert nav2.pose().x < -1.6
