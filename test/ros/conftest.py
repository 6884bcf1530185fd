import importlib.util
from contextlib import ExitStack

import pytest
from worlds import flat

# `make test` always has ROS. A bare `pytest` without it runs the rest.
collect_ignore_glob = [] if importlib.util.find_spec("rclpy") else ["*"]


@pytest.fixture
def start(config, tmp_path):
    from standalone.demo import RosStage
    from standalone.launcher import launch

    with ExitStack() as stack:

        def start(**values):
            running = stack.enter_context(launch(flat(), config(**values), tmp_path / "nodes", 4))
            return running, RosStage(running.node)

        yield start
