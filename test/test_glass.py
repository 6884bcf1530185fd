import json
from contextlib import closing

import numpy as np
import pytest
from commands import evolife
from worlds import world_of

from evolife.geometry import Pose, length
from evolife.mapping.grid import OCCUPIED
from evolife.memory.records import Query
from evolife.sim.simulator import Simulator

SHOWROOM = """
start: {at: [7, 1], heading: 120}
rooms:
  - {name: Hall, corners: [[0, 0], [11, 0], [11, 5], [9, 7], [0, 7]]}
  - {name: Showroom, box: [0, 2.5, 7.5, 7], walls: WALLS, doors: [{at: [7.5, 5.5]}]}
objects:
  - {kind: sofa, at: [4.5, 4.6], size: [1.6, 0.8, 0.8]}
  - {kind: bin, at: [1, 0.3], size: [0.4, 0.4, 0.6]}
  - {kind: cabinet, at: [10.6, 2], size: [0.6, 1.2, 1.3]}
"""
PANE = np.array([[x, 2.55] for x in (5.6, 6.2, 6.8)])


def showroom(walls="glass"):
    return world_of(SHOWROOM.replace("WALLS", walls))


def glazed(robot):
    """Whether routes avoid the pane, at each of three spots along it."""
    grid = robot.services.waypoints.overview().grid
    spots = robot.simulator.plan.world.start.pose.inverse().apply(PANE)
    return [(grid.cells[grid.span(spot, 0.15)] == OCCUPIED).any() for spot in spots]


def listed(folder):
    done = evolife("memory", "list", "--memory", "memory.db", "--json", cwd=folder)
    return [one for one in json.loads(done.stdout)[0]["entries"] if one["what"] == "Glass"]


def drive(robot, task):
    robot.simulator.take_track()
    assert robot.agent.run(task).status == "success"
    return robot.simulator.take_track()


@pytest.mark.parametrize(("walls", "beams"), [("glass", range(3, 8)), ("frosted", range(70, 180))])
def test_clear_glass_is_solid_and_nearly_invisible(walls, beams):
    world = showroom(walls)
    with closing(Simulator(world)) as simulator:
        x, y = world.start.pose.apply(simulator.scan().points).T
        assert ((abs(y - 2.45) < 0.03) & (x < 7.55)).sum() in beams
        assert ("sofa" in [seen.label for seen in simulator.labels()]) == (walls == "glass")
        for _ in range(50):
            simulator.step(0.6, 0, 0.1)
        assert simulator.true_pose.y < 2.3


def test_glass_is_remembered_until_it_is_taken_away(wake, tmp_path):
    robot = wake(showroom())
    first = drive(robot, "Go to the sofa")
    assert first[-1][1] > 2.6 and not robot.services.memory.recall(Query("glass")).events
    drive(robot, "Go to the bin")

    robot = wake(showroom())
    second = drive(robot, "Go to the sofa")
    assert all(glazed(robot)) and listed(tmp_path)
    assert length(second) < min(length(first), 10)

    robot = wake(showroom("none"))
    drive(robot, "Go to the bin")
    assert not any(glazed(robot))


def test_posts_are_not_taken_for_glass_even_when_slam_jumps(wake, tmp_path):
    world = showroom("none")
    post = world.objects[1].model_copy(update={"kind": "post", "size": (0.06, 0.06, 1.0)})
    world.objects += [post.model_copy(update={"at": (x, 2.5)}) for x in (2, 3, 4, 5, 6)]
    robot = wake(world)
    robot.services.perception.look()
    to_post = world.start.pose.bearing_to(np.array([6, 2.5]))
    robot.simulator.correct_slam(Pose.at(Pose(yaw=to_post).apply([0, 0.16])))
    robot.services.perception.look()
    assert listed(tmp_path) == []
    drive(robot, "Go to the bin")
    assert listed(tmp_path) == []
