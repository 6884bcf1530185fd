"""What a test can do with a running graph, whatever launched it."""

import time

import pytest
from std_srvs.srv import SetBool

from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife.geometry import length
from evolife_ros import graph
from evolife_ros.action import Task
from evolife_ros.calls import event_of, wait_until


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


def refuse_cancel_and_finish_tasks(stage):
    """In the flat, as is the next."""
    with pytest.raises(Failure, match="task is empty"):
        stage.task.run(" ", cancel=Cancel())

    stage.task.send(Task.Goal(text="Find the plant")).cancel()
    assert_stands_still(stage)

    goal = stage.task.send(Task.Goal(text="Find the plant"))
    wait_for_motion(stage)
    with pytest.raises(Failure, match="busy"):
        stage.task.run("Find the bed", cancel=Cancel())
    goal.cancel()
    assert goal.result.result().result.result.status == "cancelled"
    assert_stands_still(stage)

    decisions = []
    outcome = stage.task.run("Go to the desk", cancel=Cancel(), report=decisions.append)
    assert outcome.status == "success"
    wait_until(lambda: len(decisions) == outcome.decisions, "feedback for each decision", 5)


def halt_and_release(node, stage):
    latch = node.create_client(SetBool, graph.HALT)
    wait_until(latch.service_is_ready, "the halt service")
    goal = stage.task.send(Task.Goal(text="Find the plant"))
    wait_for_motion(stage)
    assert event_of(latch.call_async(SetBool.Request(data=True))).wait(20)
    assert outcome_of(goal).status == "halted"
    assert_stands_still(stage)
    assert stage.task.run("Go to the desk", cancel=Cancel()).status == "halted"
    assert event_of(latch.call_async(SetBool.Request(data=False))).wait(20)
    assert stage.task.run("Go to the desk", cancel=Cancel()).status == "success"
