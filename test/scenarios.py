"""What a test can do with a running graph, whatever launched it."""

import time

from evolife.geometry import length
from evolife_ros.calls import wait_until


def wait_for_motion(stage):
    stage.simulator.take_track()
    wait_until(lambda: length(stage.simulator.take_track()) > 0, "the robot to move", 60)


def assert_stands_still(stage, after=0.5):
    time.sleep(after)
    stage.simulator.take_track()
    time.sleep(1)
    assert length(stage.simulator.take_track()) == 0


def outcome_of(goal):
    assert goal.wait(60)
    return goal.result.result().result.result
