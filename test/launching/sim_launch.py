"""sim.launch.py with the real Nav2, in a namespace. `colcon test` runs it."""

import os
import signal
import sys
import tempfile
import time
import unittest
from contextlib import ExitStack
from pathlib import Path

from launch.actions import IncludeLaunchDescription
from launch_testing import post_shutdown_test
from launch_testing.actions import ReadyToTest

from evolife.cancel import Cancel
from evolife_ros.action import Task
from evolife_ros.graph import NODES
from evolife_ros.isolation import isolate
from evolife_ros.launching import shared
from launch import LaunchDescription

# Last, so that the built evolife_ros is found before its sources.
sys.path += [str(folder) for folder in Path(__file__).parents[1:3]]
import scenarios
from worlds import FLAT

from standalone.demo import RosStage
from standalone.domains import client, own_domain

NAMESPACE = "evolife_test"
DDS_LEASE = 22  # seconds until DDS has dropped a killed node
held = ExitStack()


def generate_test_description():
    folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
    domain = held.enter_context(own_domain())
    isolate(os.environ)  # for the test's own node too
    os.environ["ROS_DOMAIN_ID"] = str(domain)
    (folder / "flat.yaml").write_text(FLAT)
    own = f"meaning_model: '', traces: '{folder}', console: {{port: 0, links: '{folder}'}}"
    (folder / "robot.yaml").write_text(f"/**:\n  ros__parameters: {{{own}}}\n")
    arguments = {
        "namespace": NAMESPACE,
        "world": str(folder / "flat.yaml"),
        "params": str(folder / "robot.yaml"),
        "memory": str(folder / "memory.db"),
    }
    robot = IncludeLaunchDescription(
        shared("launch", "sim.launch.py"), launch_arguments=arguments.items()
    )
    return LaunchDescription([robot, ReadyToTest()]), {"domain": domain}


class Running(unittest.TestCase):
    def test_tasks_a_halt_and_a_respawn(self, domain, proc_output, proc_info):
        proc_output.assertWaitFor("Managed nodes are active", timeout=120)
        for name in (*NODES, "console"):
            proc_output.assertWaitFor("Ready.", process=f"{name}-", timeout=120)
        with client(domain, NAMESPACE) as node:
            stage = RosStage(node)
            scenarios.refuse_cancel_and_finish_tasks(stage)
            scenarios.halt_and_release(node, stage)

            goal = stage.task.send(Task.Goal(text="Find the plant"))
            scenarios.wait_for_motion(stage)
            os.kill(proc_info[_process(proc_info, "motion")].pid, signal.SIGKILL)
            assert "motion node died" in scenarios.outcome_of(goal).summary
            scenarios.assert_stands_still(stage, after=2)
            time.sleep(DDS_LEASE)

            stage.shut_door("Room 12")
            stage.brief_person(["bed"], None)
            outcome = stage.task.run("Go to the bed", cancel=Cancel())
            assert outcome.status == "success", outcome
            x, y = stage.take_track()[-1]
            assert 5 < x < 9.5 and y < 4.6


@post_shutdown_test()
class Ended(unittest.TestCase):
    def test_our_nodes_exit_cleanly(self, proc_info):
        held.close()
        assert [proc_info[_process(proc_info, name)].returncode for name in NODES] == [0] * 6


def _process(proc_info, name):
    return next(one for one in proc_info.processes() if one.name.startswith(f"{name}-"))
