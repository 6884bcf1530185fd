import threading

import pytest
from tf2_ros import TransformBroadcaster
from worlds import flat

from evolife.config import Config
from evolife.geometry import Pose
from evolife_ros.calls import wait_until
from evolife_ros.convert import stamp_at, stamped
from evolife_ros.sensors import RosSensors
from standalone.launcher import launch


def test_a_pose_is_never_one_from_before_the_call(tmp_path):
    with launch(flat(), Config(), tmp_path, 1, names=[]) as graph:
        node = graph.node
        sensors, broadcaster = RosSensors(node), TransformBroadcaster(node)
        wait_until(lambda: node.count_subscribers("/tf"), "the listener")

        def send(x, age):
            stamp = stamp_at(node.now() - age)
            broadcaster.sendTransform(stamped("map", "base_link", Pose(x).matrix, stamp))

        send(1.0, age=0.5)
        later = threading.Timer(0.5, send, [2.0, 0.0])
        later.start()
        assert sensors.pose().x == pytest.approx(2.0)
        later.join()
