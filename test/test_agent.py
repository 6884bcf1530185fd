import json
import threading
from pathlib import Path

import numpy as np
import pytest
from worlds import Says, flat, shared

from evolife.agent.planners.arriving import reach
from evolife.agent.planners.knowledge import Knowledge
from evolife.agent.results import Result
from evolife.agent.trace import read_decisions
from evolife.cancel import Cancel
from evolife.geometry import Pose, length
from evolife.memory.records import Thing
from evolife.perception.objects import Body
from evolife.sim.camera import CAMERAS
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.loading import load_world


def reached(robot, name):
    plan = robot.simulator.plan
    return plan.arrived(robot.simulator.true_pose.xy[None], plan.world.named(name))[0]


def test_it_explores_when_nobody_answers(wake):
    robot = wake(flat(), person=Says(None))
    outcome = robot.agent.run("Please find the plant.")
    assert outcome.status == "success"
    assert 1 <= outcome.questions <= 3
    assert reached(robot, "plant")


def test_it_asks_nothing_when_there_is_nobody(wake):
    outcome = wake(flat(), ask_people=False).agent.run("Find the bench")
    assert (outcome.status, outcome.questions) == ("success", 0)


def test_it_finds_which_of_two_is_meant_and_remembers(wake):
    world = flat(bed={"kind": "plant", "size": [0.5, 0.5, 1.2]}, plant={"name": "mine"})
    robot = wake(world)
    robot.person.set_targets(["mine"])
    assert robot.agent.run("Find my plant").status == "success"
    assert reached(robot, "mine")

    robot = wake(world, ask_people=False)
    assert robot.agent.run("Find my plant").status == "success"
    assert reached(robot, "mine")


def test_it_acts_on_an_answer(wake, tmp_path):
    ends = {}
    for answer in ("Off to the left, some ten metres.", "Take a right and walk 10 m."):
        memory = str(tmp_path / f"{len(ends)}.db")
        robot = wake(flat((6.5, 5.8, 90)), person=Says(answer), budget__decisions=5, memory=memory)
        robot.agent.run("Find the unicorn")
        ends[answer] = robot.simulator.true_pose.x
    left, right = ends.values()
    assert left < 5 and right > 8


def test_it_gives_up_on_what_is_not_there(wake):
    outcome = wake(flat()).agent.run("Find the unicorn")
    assert outcome.status == "gave_up"
    assert outcome.questions <= 3


def test_it_asks_for_a_shut_door_to_be_opened(wake):
    robot = wake(flat())
    robot.agent.run("Go to the bench")
    robot.agent.run("Go to room 12")
    robot.simulator.set_doors_of("study", shut=True)
    outcome = robot.agent.run("Go back to the study")
    assert (outcome.status, outcome.questions) == ("success", 1)
    assert reached(robot, "study")


def test_it_gets_out_of_a_shut_room_and_into_another(wake):
    world = flat()
    world.rooms[1].doors[0].shut = world.rooms[2].doors[0].shut = True
    robot = wake(world)
    assert robot.agent.run("Find the bed").status == "success"
    assert reached(robot, "bed")


def test_a_locked_door_is_no_success(wake):
    world = flat((7, 6, -60))
    world.rooms[2].doors[0].shut = world.rooms[2].doors[0].locked = True
    outcome = wake(world).agent.run("Go to room 12")
    assert outcome.status == "gave_up"
    assert "blocked" in outcome.summary
    assert outcome.questions <= 2


def test_stages_are_done_in_order(wake):
    robot, tools = wake(flat()), []

    def report(decision):
        if decision.tool == "stop":
            tools.append((reached(robot, "cabinet"), reached(robot, "desk")))

    robot.agent.run("Go to the cabinet, and then to the desk.", report=report)
    assert tools == [(True, False), (False, True)]


def test_back_to_the_start_means_that_of_the_task_before(wake):
    robot = wake(flat())
    robot.agent.run("Go to the cabinet")
    assert robot.agent.run("Go back to the start").status == "success"
    assert robot.simulator.pose().distance_to([0, 0]) < 0.35


@pytest.mark.parametrize(
    ("budget", "status"),
    [
        ({"budget__decisions": 2}, "out_of_decisions"),
        ({"budget__metres": 2}, "out_of_distance"),
        ({"budget__seconds": 0.01}, "out_of_time"),
    ],
)
def test_each_budget_ends_a_task(wake, budget, status):
    robot = wake(flat(), **budget)
    outcome = robot.agent.run("Find the plant")
    assert outcome.status == status
    assert length(robot.simulator.take_track()) <= 2.1
    lines = Path(outcome.trace, "trace.jsonl").read_text().splitlines()
    assert json.loads(lines[-1])["status"] == status


def test_cancel_ends_the_wait_for_a_person(wake):
    cancel, over = Cancel(), threading.Event()

    class Slow:
        def ask(self, question, timeout):
            cancel.request()
            over.wait(30)

    robot = wake(flat(), person=Slow())
    assert robot.agent.run("Find the plant", cancel=cancel).status == "cancelled"
    over.set()
    assert len(robot.simulator.take_track()) == 1


def test_a_trace_holds_every_decision_and_its_pictures(wake):
    outcome = wake(flat()).agent.run("Go to the cabinet")
    folder = Path(outcome.trace)
    task, *_, route, end = map(json.loads, (folder / "trace.jsonl").read_text().splitlines())
    decisions = read_decisions(folder)
    assert length(np.array(route["path"])) == pytest.approx(outcome.driven, abs=0.6)
    assert (task["text"], end["status"]) == ("Go to the cabinet", "success")
    assert [decision["number"] for decision in decisions] == list(range(outcome.decisions + 1))
    pictures = {name for decision in decisions for name in decision["pictures"]}
    assert pictures == {file.name for file in folder.glob("*.jpg")} != set()


def test_it_finds_the_toilet_in_a_procthor_house(wake):
    robot = wake(load_world(shared("houses/house_03.json")))
    assert robot.agent.run("Find the toilet.").status == "success"
    assert reached(robot, "toilet")


@pytest.mark.parametrize(
    ("gap", "verdict", "error", "steps"),
    [(0.85, "present", 0.3, 0), (1.0, "present", 0.1, 1), (0.8, "out_of_view", 0.3, 1)],
)
def test_it_steps_nearer_if_it_is_within_reach_only_by_the_error_of_measuring(
    gap, verdict, error, steps
):
    outline = np.array([[gap, 0], [gap + 0.2, 0.1], [gap + 0.2, -0.1]])
    body = Body(outline, 0.7, 0.8, np.array([gap, 0, 0.75]), Pose(), error)
    mug, tools = Thing(1, "mug", body, 0.0, 1.0, ""), []

    def result():
        return Result("", pose=Pose(0.25 * tools.count("step")), things=[mug], verdict=verdict)

    calls = reach(Knowledge(result(), can_ask=False), "the mug", mug)
    tools.append(next(calls).tool)
    with pytest.raises(StopIteration, match="there"):
        while True:
            tools.append(calls.send(result()).tool)
    assert tools == ["navigate_object", *["step"] * steps]


def test_a_low_camera_does_not_take_the_desk_under_its_goal_for_a_wall(config):
    world = flat((3.5, 3.5, 225))
    with EmbeddedRobot(world, config(ask_people=False), camera=CAMERAS["turtlebot4"]) as robot:
        assert robot.agent.run("Find the laptop").status == "success"
        here = robot.simulator.true_pose.xy[None]
        assert robot.simulator.plan.arrived(here, world.named("laptop"))


def test_a_room_with_an_owner_is_tried_confirmed_and_remembered(wake):
    robot = wake(flat())
    assert robot.agent.run("Go to the bench").status == "success"
    for questions in (1, 0):
        assert robot.agent.run("Go to the plant").status == "success"
        robot.person.set_targets(["Study"])
        outcome = robot.agent.run("Go to my study")
        assert (outcome.status, outcome.questions) == ("success", questions)
        assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Study"
        robot.person.set_targets([])
