"""`make test-gazebo` runs these."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from worlds import ROOT, flat

from evolife.config import Config
from evolife.mapping.frames import seconds
from evolife.sim.gazebo import TRUTH
from evolife.sim.simulator import Simulator
from evolife_ros import graph, interfaces
from evolife_ros.calls import wait_until
from evolife_ros.clients import remote
from evolife_ros.convert import planar, pose_of
from evolife_ros.sensors import CAMERA, RosSensors
from evolife_ros.streams import Stream
from standalone.launcher import launch
from standalone.programs import BRIDGE, GAZEBO, IN_GAZEBO, SLAM

pytestmark = pytest.mark.gazebo

# Metres a second, radians a second, and seconds. The wheels spin on at the wall.
OUT_ALONG_THE_HALL_AND_INTO_A_WALL = [
    (0.5, 0.0, 5.5),
    (0.0, -1.0, math.pi / 2),
    (0.5, 0.0, 10.0),
    (0.0, 1.0, math.pi / 2),
    (0.2, 0.0, 13.0),
    (0.0, 0.0, 1.5),
]


def test_gazebo_shows_what_the_embedded_simulator_does_and_its_door_shuts(tmp_path):
    world = flat((7.8, 6.4, -90))
    embedded = Simulator(world)
    with launch(world, Config(), tmp_path, 1, [GAZEBO, BRIDGE, SLAM, graph.TWIN]) as running:
        running.node.set_parameters([Parameter("use_sim_time", value=True)])
        sensors = RosSensors(running.node, (*CAMERA, "labels", "scan"))
        twin = remote(running.node, graph.SIMULATOR, interfaces.SIMULATOR)
        for shut in (True, False):
            twin.set_doors_of("Room 12", shut)
            embedded.set_doors_of("Room 12", shut)
            frame = wait_until(lambda: agreed(sensors, embedded), "the same scan and depth", 60)
            labels = {detection.label: detection.text for detection in sensors.labels(frame)}
            assert labels["sign"] == "Room 12" and ("shut door" in labels) == shut
    embedded.close()


def agreed(sensors, embedded):
    frame, expected = sensors.frame(), embedded.frame()
    gaps = np.linalg.norm(sensors.scan().ends - embedded.scan().ends, axis=1)
    errors = abs(frame.depth - expected.depth)[120:]  # Gazebo's floor has no ceiling
    return frame if np.percentile(gaps, 95) < 0.1 and np.percentile(errors, 90) < 0.1 else None


def test_only_the_twin_hears_the_true_pose_and_slam_keeps_near_it_when_the_wheels_slip(tmp_path):
    world = flat((3.6, 3, 90))
    config = Config(memory=str(tmp_path / "memory.db"))
    with launch(world, config, tmp_path, 1, IN_GAZEBO) as running:
        node = running.node
        node.set_parameters([Parameter("use_sim_time", value=True)])
        sensors, wheels = RosSensors(node), Stream(node, Odometry, "odom")
        truth, orders = Stream(node, Odometry, TRUTH), node.create_publisher(Twist, "cmd_vel", 1)
        wait_until(lambda: sensors.transform("base_link"), "SLAM's first pose", 60)

        def true_and_estimated():
            for true in truth.newest_first():
                if found := sensors.transform("base_link", true.header.stamp):
                    in_map = world.start.pose.inverse() @ pose_of(true.pose.pose)
                    return in_map, planar(found.transform)
            return None

        poses = []
        for speed, turn_rate, duration in OUT_ALONG_THE_HALL_AND_INTO_A_WALL:
            order = Twist()
            order.linear.x, order.angular.z = speed, turn_rate
            end = seconds(truth.latest().header.stamp) + duration
            while (now := seconds(truth.latest().header.stamp)) < end:
                orders.publish(order)
                poses.append(wait_until(true_and_estimated, "a pose from SLAM"))
                wait_until(lambda now=now: node.now() > now + 0.1, "Gazebo's clock")

        listeners = {one.node_name for one in node.get_subscriptions_info_by_topic(TRUTH)}
        assert {*graph.NODES, "slam_stand_in"} <= set(node.get_node_names())
        assert listeners == {graph.SIMULATOR, node.get_name()}
        by_wheels = pose_of(wheels.latest().pose.pose)

    true_end, estimated_end = poses[-1]
    assert math.hypot(true_end.x, true_end.y) > 5
    assert by_wheels.distance_to(true_end.xy) > 0.5
    assert estimated_end.near(true_end, 0.1, math.radians(2))
    for true, estimated in poses:  # a correction is postdated, so it lags while the wheels slip
        assert estimated.near(true, 0.25, math.radians(3))


def test_the_two_day_story(tmp_path):
    command = [sys.executable, "-m", "standalone.demo", "--gazebo", "--out", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = json.loads((tmp_path / "summary.json").read_text())
    assert [(row["day"], row["success"]) for row in rows] == [(1, True), (1, True), (2, True)]
    assert [row["questions"] for row in rows[1:]] == [1, 0]
    assert subprocess.run(["pgrep", "-f", str(tmp_path)], capture_output=True).stdout == b""
