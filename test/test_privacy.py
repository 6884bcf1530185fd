"""Private zones: no picture of one is stored, traced or sent."""

from pathlib import Path

import numpy as np
import pytest
from worlds import flat

from evolife import jpeg
from evolife.errors import Failure
from evolife.memory.records import Query

AROUND_THE_CABINET = np.array([[4.1, 1.2], [5, 1.2], [5, 2.8], [4.1, 2.8]])
STUDY = np.array([[0, 0], [5, 0], [5, 4.6], [0, 4.6]])


def keep_private(robot, outline):
    to_map = robot.simulator.pose() @ robot.simulator.true_pose.inverse()
    robot.services.memory.keep_private("private", to_map.apply(outline))


def saved_pictures(memory):
    found = memory.recall(Query(limit=1000))
    handles = [f"P{p.id}" for p in found.places] + [f"S{s.id}" for s in found.scenes]
    return [jpeg.decode(data) for data in map(memory.picture, handles) if data]


def test_only_what_lies_in_the_zone_is_blacked_out(wake):
    robot = wake(flat())
    keep_private(robot, AROUND_THE_CABINET)
    [cabinet] = [one.mask for one in robot.simulator.labels() if one.label == "cabinet"]
    rgb = robot.services.perception.look().frame.rgb
    assert "cabinet" not in [one.label for one in robot.services.perception.look().sightings]
    assert not rgb[cabinet].any() and 0.5 < rgb.any(axis=2).mean() < 0.9
    assert jpeg.decode(robot.services.perception.camera())[cabinet].max() < 10
    with pytest.raises(Failure, match="other kind"):
        robot.services.memory.keep_out("private", AROUND_THE_CABINET)


def test_saved_pictures_go_and_no_new_ones_come_today_or_tomorrow(wake):
    robot = wake(flat())
    assert robot.agent.run("Go to the bed, then go to the desk").status == "success"
    memory, to_world = robot.services.memory, flat().start.pose
    keep_private(robot, STUDY)
    scenes = memory.recall(Query(store="scenes", limit=1000)).scenes
    pictured = [to_world @ scene.pose for scene in scenes if memory.picture(f"S{scene.id}")]
    assert pictured and all(pose.x > 5 or pose.y > 4.6 for pose in pictured)

    robot = wake(flat((2.5, 3, 30)))
    assert not robot.services.perception.look().frame.rgb.any()
    outcome = robot.agent.run("Go to the bed")
    pictures = sorted(Path(outcome.trace).glob("V*.jpg"), key=lambda file: int(file.stem[1:]))
    first, last = (jpeg.decode(file.read_bytes()) for file in (pictures[0], pictures[-1]))
    assert outcome.status == "success" and np.median(first) == 0 and np.median(last) > 50


def test_a_zone_drawn_before_the_building_is_recognised_reaches_earlier_days(wake):
    assert wake(flat()).agent.run("Go to the bed").status == "success"
    robot = wake(flat((2.5, 3, 30)))
    keep_private(robot, 3 * STUDY)
    robot.agent.run("Go to room 12")
    assert robot.services.memory.news(0).recognised
    assert not any(picture.any() for picture in saved_pictures(robot.services.memory))


def test_in_another_building_pictures_wait_for_the_operators_word(wake):
    robot = wake(flat())
    robot.services.perception.look()
    keep_private(robot, STUDY)
    robot = wake(flat((11, 3, 90)).model_copy(update={"rooms": flat().rooms[:1]}))
    look = robot.services.perception.look
    assert not look().frame.rgb.any() and not look().frame.rgb.any()
    robot.services.memory.somewhere_new()
    assert look().frame.rgb.any()
