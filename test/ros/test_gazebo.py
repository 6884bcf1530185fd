"""`make test-gazebo` runs these."""

import json
import subprocess
import sys

import numpy as np
import pytest
from rclpy.parameter import Parameter
from worlds import ROOT, flat

from evolife.config import Config
from evolife.sim.simulator import Simulator
from evolife_ros import graph, interfaces
from evolife_ros.calls import wait_until
from evolife_ros.clients import remote
from evolife_ros.sensors import CAMERA, RosSensors
from standalone.launcher import launch
from standalone.programs import BRIDGE, GAZEBO, SLAM

pytestmark = pytest.mark.gazebo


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


def test_the_two_day_story(tmp_path):
    command = [sys.executable, "-m", "standalone.demo", "--gazebo", "--out", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = json.loads((tmp_path / "summary.json").read_text())
    assert [(row["day"], row["success"]) for row in rows] == [(1, True), (1, True), (2, True)]
    assert [row["questions"] for row in rows[1:]] == [1, 0]
    assert subprocess.run(["pgrep", "-f", str(tmp_path)], capture_output=True).stdout == b""
