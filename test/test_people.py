"""People are not furniture, glass or shut doors."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from worlds import Says, flat, world_of

from evolife.cancel import Cancel
from evolife.geometry import Pose, length
from evolife.mapping.legs import LegTracker, Post
from evolife.memory.records import Query
from evolife.sim.conditions import Conditions
from evolife.sim.crowd import Walker
from evolife.waypoints.goals import Goal

HALL = "{start: {at: [0, 0]}, rooms: [{name: Hall, box: [-2, -3, 9, 3]}]}"
DEAD_END = """
start: {at: [0, 0]}
rooms: [{name: Hall, box: [-2, -2.5, 7, 2.5]}]
walls: [[[2.5, 0.55], [7, 0.55]], [[2.5, -0.55], [7, -0.55]]]
objects: [{kind: plant, at: [6.6, 0], size: [0.5, 0.5, 1.2]}]
"""


class Listener(Says):
    def __init__(self):
        super().__init__(None)
        self.heard = []

    def ask(self, question, timeout):
        self.heard.append(question)


def test_it_waits_at_a_doorway_asks_to_pass_and_bars_nothing(hands):
    person = Listener()
    robot = hands(flat((3.6, 2, 90)), person=person, conditions=Conditions(standing_seconds=30))
    robot.simulator.crowd.stand_at(Pose(3.6, 4.6, np.pi / 2))
    robot.observe()
    assert robot.navigate_pixel(picture="V1", x=320, y=240 + 320 * 1.1 / 4).status == "ok"
    assert robot.at.y > 5.5 and length(robot.simulator.take_track()) < 4.3
    assert robot.simulator.take_contacts() == 0
    assert any("pass" in request for request in person.heard)
    assert not robot.work.services.memory.recall(Query("blocked")).events


def test_it_goes_round_someone_who_stays_where_there_is_room(wake):
    robot = wake(world_of(HALL), conditions=Conditions(standing_seconds=999))
    robot.simulator.crowd.stand_at(Pose(3, 0))
    robot.services.perception.look()
    move = robot.services.motion.go_to(Goal(np.array([[6.0, 0]])), 20, Cancel())
    assert move.status == "ok" and move.driven < 7
    assert robot.simulator.take_contacts() == 0 and robot.simulator.time < 30


def test_it_pulls_aside_to_let_someone_out_of_a_dead_end(wake):
    robot = wake(world_of(DEAD_END), ask_people=False, conditions=Conditions(walkers=1))
    robot.simulator.crowd.walkers = [Walker(np.array([[4.6, 0], [-1.5, 0]]))]
    assert robot.agent.run("Find the plant").status == "success"
    assert robot.simulator.take_contacts() == 0


def test_someone_who_never_leaves_is_named_as_the_cause(hands):
    robot = hands(world_of(DEAD_END), ask_people=False, conditions=Conditions(standing_seconds=999))
    robot.simulator.crowd.stand_at(Pose(3.2, 0))
    result = robot.navigate_pixel(picture="V1", x=320, y=240 + 320 * 1.1 / 4.5)
    assert result.status == "blocked" and "Someone has stood in the way" in result.text
    assert robot.simulator.take_contacts() == 0 and 60 < robot.simulator.time < 150


@pytest.mark.parametrize("kind", ["person", "glass"])
def test_walkers_leave_nothing_in_memory(after, wake, tmp_path, kind):
    after(among_walkers)
    with closing(sqlite3.connect(tmp_path / "memory.db")) as file:
        saved = file.execute("SELECT label FROM things UNION SELECT kind FROM events").fetchall()
    assert ("plant",) in saved and (kind,) not in saved


def among_walkers(wake):
    robot = wake(flat(), conditions=Conditions(walkers=4))
    assert robot.agent.run("Find the plant").status == "success"
    assert robot.simulator.take_contacts() == 0


@pytest.mark.parametrize(("middles", "in_the_end"), [([0], 0), ([-0.1, 0.1], 2)])
def test_a_lone_leg_that_never_moves_is_a_lamp(middles, in_the_end):
    found = [Post(np.array([0.8, middle]), plain=True, is_leg=True) for middle in middles]
    tracker = LegTracker()
    counts = [len(tracker.legs(found, second)) for second in range(40)]
    assert (counts[0], counts[-1]) == (len(middles), in_the_end)
