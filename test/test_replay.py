"""`evolife replay`, on bags that are recorded here in the simulator."""

import json
import re
from contextlib import closing

import cv2
import numpy as np
import pytest
from commands import assert_one_message, evolife
from recording import header, message, odometry, tf, write
from worlds import flat

from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED
from evolife.memory.sites import read_sites
from evolife.sim import optics
from evolife.sim.camera import MAST
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.simulator import Simulator

PARAMS = "/**: {ros__parameters: {topics: {color: rgb/compressed, depth: depth, camera_info: k}}}"


def record(path, start, conditions=CLEAN):
    """A drive of 4 m, in a namespace, with no map."""
    mounts = [("laser", (0, 0, 0.15), (0, 0, 0)), ("camera", (0, 0, 1.1), (-90, 0, -90))]
    records = [("/r1/tf_static", 1, tf(1, "base_link", *mount)) for mount in mounts]
    lens, first, step = MAST.lens, *optics.LIDAR_ANGLES[:2]
    k = np.array([lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1])
    whole = message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    with closing(Simulator(flat(start), conditions=conditions)) as simulator:
        for time in range(10, 31):
            frame, head = simulator.frame(), header(time, "camera")
            jpeg = cv2.imencode(".jpg", frame.rgb[..., ::-1])[1]
            depth = 240, 320, "32FC1", 0, 1280, frame.depth.astype("f4").ravel().view("u1")
            limits = first, -step, step - first, 0, 0, 0.05, 12
            ranges = simulator.ranges().astype("f4"), np.zeros(0, "f4")
            ranges[0][:12] = 0.1  # a post of the robot's own frame
            calibration = 240, 320, "", np.zeros(0), k, np.zeros(9), np.zeros(12), 0, 0, whole
            topics = {
                "tf": odometry(time, simulator.pose()),
                "scan": message("sensor_msgs/LaserScan", header(time, "laser"), *limits, *ranges),
                "k": message("sensor_msgs/CameraInfo", head, *calibration),
                "depth": message("sensor_msgs/Image", head, *depth),
                "rgb/compressed": message("sensor_msgs/CompressedImage", head, "jpeg", jpeg),
            }
            records += [
                (f"/r1/{name}", time + n / 99, m) for n, (name, m) in enumerate(topics.items())
            ]
            simulator.step(0.2, 0, 1)
    write(path, records)


def test_a_recording_makes_a_site_that_the_next_one_recognises(tmp_path):
    record(tmp_path / "monday", (7, 5.6, 0))
    record(tmp_path / "tuesday", (11.5, 5.9, 180))
    (tmp_path / "robot.yaml").write_text(PARAMS)
    assert_one_message(evolife("replay", "monday", cwd=tmp_path), "Set topics.color")
    replays = [
        evolife("replay", bag, "--params", "robot.yaml", "--json", cwd=tmp_path)
        for bag in ("monday", "tuesday")
    ]
    assert [done.stderr for done in replays] == ["", ""]
    monday, tuesday = (json.loads(done.stdout) for done in replays)
    assert (monday["frames"], monday["recognised"], tuesday["recognised"]) == (21, False, True)
    assert monday["metres"] == pytest.approx(3.6, abs=0.1)
    [site] = read_sites(tmp_path / "runs/replay/memory.db")
    assert OCCUPIED not in site.grid.cells[site.grid.span(np.array([[0, 0], [3.5, 0]]), 0.2)]
    east_wall = site.grid.span(Pose(7, 5.6).inverse().apply([12.95, 5]), 0.1)
    assert {FREE, OCCUPIED} < set(site.grid.cells[east_wall].ravel())


def test_it_reports_how_far_the_camera_is_from_where_tf_has_it(tmp_path):
    record(tmp_path / "bag", (7, 5.6, 0), Conditions(pitch_degrees=3, roll_degrees=-2))
    (tmp_path / "robot.yaml").write_text(PARAMS)
    said = evolife("replay", "bag", "--params", "robot.yaml", cwd=tmp_path).stdout
    pitch, roll = re.search(r"looks (\S+) degrees lower, leans (\S+) degrees left", said).groups()
    assert (float(pitch), float(roll)) == pytest.approx((3, 2), abs=0.3)
