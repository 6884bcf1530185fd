from dataclasses import replace

import numpy as np
import pytest
from photographs import real_frames
from scipy.spatial.distance import pdist
from worlds import flat

from evolife.cancel import Cancel
from evolife.config import RobotConfig
from evolife.errors import Failure
from evolife.mapping.floor import FLOOR
from evolife.mapping.grid import FREE, UNKNOWN
from evolife.perception.coverage import HEIGHT_STEP, TALL, coverage
from evolife.perception.frame import Box
from evolife.perception.objects import measure_box


def test_coverage_has_floor_and_obstacles_and_nothing_behind_them(wake):
    simulator = wake(flat(cabinet={"size": [0.6, 1.2, 0.9], "base": 0.3})).simulator
    seen = coverage(simulator.frame().thinned(160), 0.0, simulator.scan(), RobotConfig())
    spots = np.array([[2.0, 0], [3.9, 0], [-1.0, 0]])
    assert seen.looked.at(spots).tolist() == [FREE, UNKNOWN, UNKNOWN]
    assert seen.floor.at(spots).tolist() == [FLOOR, UNKNOWN, UNKNOWN]
    front = seen.obstacles.cells[seen.obstacles.span(np.array([2.8, 0]), 0.05)]
    assert front.max() * HEIGHT_STEP == pytest.approx(0.75, abs=0.1)  # over the lidar's beams
    assert seen.looked.cells[seen.looked.span(np.array([3.45, -1.3]), 0.1)].max() == TALL


def test_keyframes_come_while_the_robot_moves(wake):
    robot = wake(flat())
    robot.services.motion.turn(-3.0, Cancel())
    labels = {thing.label for thing in robot.services.memory.news(0).things}
    assert labels == {"cabinet", "desk", "laptop"}


def test_a_real_armchair_is_localised_at_one_spot_from_three_views():
    boxes = Box(327, 132, 459, 318), Box(273, 122, 443, 355), Box(303, 103, 496, 355)  # by a model
    bodies = [measure_box(*view) for view in zip(real_frames()[2:], boxes, strict=True)]
    assert pdist([body.spot for body in bodies]).max() < 0.15
    assert all(body.touches(bodies[0]) for body in bodies)  # so memory takes them for one
    assert all(0.9 < body.top < 1.4 for body in bodies)


def test_real_frames_agree_through_our_projection():
    frames = real_frames()
    gaps = frames[1].gap_behind(frames[0].points(np.ones((480, 640), bool)))
    assert np.isfinite(gaps).sum() > 10_000
    assert np.nanmedian(np.abs(gaps)) < 0.1


def test_depth_in_the_wrong_unit_and_a_frame_that_is_not_optical_are_refused(wake):
    frame = wake(flat()).simulator.frame()
    with pytest.raises(Failure, match="metres"):
        replace(frame, depth=frame.depth * 1000).check()
    with pytest.raises(Failure, match="not optical"):
        replace(frame, camera=frame.pose.matrix).check()
