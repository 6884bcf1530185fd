import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from commands import assert_one_message, evolife
from photographs import real_frames
from worlds import furniture, shared, world_of

from evolife import jpeg
from evolife.agent.trace import read_decisions
from evolife.config import VisionConfig
from evolife.errors import InputError
from evolife.geometry import Pose
from evolife.memory.records import Query
from evolife.perception.frame import Box
from evolife.perception.owl import OwlDetector

pytestmark = pytest.mark.models
LOUNGE = """
start: {at: [3, 2.5], heading: 0}
rooms: [{name: Lounge, box: [0, 0, 6, 5]}]
objects:
  - {kind: sofa, at: [5.4, 2.5], size: [0.9, 2.0, 0.85]}
  - {kind: fridge, at: [2.5, 4.5], size: [0.8, 0.75, 1.8]}
  - {kind: toilet, at: [0.45, 2.5], size: [0.7, 0.42, 0.8]}
  - {kind: bicycle, at: [3, 0.45], size: [1.7, 0.55, 1.05]}
"""


@pytest.fixture
def seeing(wake):
    return lambda **values: wake(world_of(LOUNGE), detector="owl", furniture=furniture(), **values)


def is_at(robot, kind):
    plan = robot.simulator.plan
    return plan.arrived(robot.simulator.true_pose.xy[None], plan.world.named(kind))[0]


def test_a_shared_episode_is_done_with_no_labels(tmp_path):
    file = shared("episodes/object.jsonl")
    episode = json.loads(file.read_text().splitlines()[0])
    episode["world"] = str(file.parent / episode["world"])
    (tmp_path / "one.jsonl").write_text(json.dumps(episode))
    arguments = ("bench", "episodes", "one.jsonl", "--out", "out", "--detector", "owl", "--json")
    assert json.loads(evolife(*arguments, cwd=tmp_path).stdout)[0]["sr"] == 100
    line = json.loads((tmp_path / "out/results.jsonl").read_text())
    assert (line["detector"], line["furniture"]) == ("owl", True)


def test_it_finds_a_name_that_it_was_never_given_and_takes_no_sofa_for_a_bed(seeing):
    robot = seeing(ask_people=False, budget__decisions=6)
    assert robot.agent.run("Find the bicycle").status == "success" and is_at(robot, "bicycle")
    assert robot.agent.run("Go to the bed").status != "success"


def test_scenes_are_found_by_what_they_show_and_a_picture_is_a_goal(seeing):
    robot = seeing(ask_people=False)
    perception, memory = robot.services.perception, robot.services.memory
    photo = jpeg.encode(robot.simulator.picture_from(Pose(2.7, 2.2, 1.65)))
    for quarter in range(4):
        robot.simulator.follow(Pose(3, 2.5, quarter * np.pi / 2))
        perception.look()

    def found(text):
        like = perception.look_for(text, b"").embedding
        return [s for s in memory.recall(Query(text, "scenes", like=like)).scenes if s.likeness]

    assert found("bike")[0].pose.yaw == pytest.approx(-np.pi / 2, abs=0.5)
    assert not found("elephant")
    outcome = robot.agent.run("Find this", picture=photo)
    assert outcome.status == "success" and is_at(robot, "fridge")
    assert "navigate_scene" in [one["tool"] for one in read_decisions(Path(outcome.trace))]


def test_it_finds_a_real_chair_and_takes_no_sofa_for_a_bed():
    detector = OwlDetector(VisionConfig(), real_time=False)
    for name in ("chair", "bed"):
        detector.look_for(name, b"")
    views = [detector.spot(frame, passing=False) for frame in real_frames()]
    assert "bed" not in [one.label for view in views for one in view]
    armchair = Box(303, 103, 496, 355)  # by a model
    found = [astuple(one.box) for one in views[-1] if one.label == "chair"]
    assert pytest.approx(astuple(armchair), abs=40) in found


def test_a_missing_model_gives_the_command_that_gets_it(seeing, tmp_path):
    with pytest.raises(InputError, match="hf download"):
        seeing(vision__detector=str(tmp_path))
    done = evolife("run", "Go", "--furniture-folder", tmp_path, cwd=tmp_path)
    assert_one_message(done, "apt-get install sweethome3d-furniture")
