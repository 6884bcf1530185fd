"""The simulator can fail: each defect shows in what the sensors report."""

import json
import math
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from commands import assert_one_message, evolife
from worlds import flat, world_of

from evolife.cancel import Cancel
from evolife.errors import InputError
from evolife.geometry import Pose, wrap
from evolife.sim.conditions import CLEAN, FIELD, Conditions, load_conditions
from evolife.sim.defects import PoseError
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.waypoints.goals import Goal

HALL = "{start: {at: [0, 0]}, rooms: [{name: Hall, box: [-2, -3, 4.05, 3]}]"
CORRIDOR = """
start: {at: [1, 0]}
rooms:
  - {name: Corridor, box: [-1, -1, 24, 1]}
  - {name: Lab, box: [-1, 1, 4, 5], doors: [{at: [2.2, 1]}]}
objects:
  - {kind: cabinet, at: [0, -0.75], size: [1, 0.4, 1.3]}
  - {kind: bench, at: [4.5, 0.75], size: [1.4, 0.4, 0.45]}
"""


def frame_under(**defects):
    with closing(Simulator(world_of(HALL + "}"), conditions=Conditions(**defects))) as simulator:
        return simulator.frame()


def test_conditions_come_by_name_or_from_a_file(tmp_path):
    assert (load_conditions("clean"), load_conditions("field")) == (CLEAN, FIELD)
    (tmp_path / "mine.yaml").write_bytes(b"\xef\xbb\xbfpitch_degrees: 4\r\nwalkers: 1\r\n")
    assert load_conditions(str(tmp_path / "mine.yaml")) == Conditions(pitch_degrees=4, walkers=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("pitch: 4", "pitch"), ("depth_holes: 10", "depth_holes"), ("lag_seconds: .nan", "lag")],
)
def test_a_bad_file_is_refused_by_its_key(tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_conditions(str(tmp_path / "bad.yaml"))


def test_a_misspelt_name_is_refused(folder):
    done = evolife(
        "run", "Find the bed", "--world", "flat.yaml", "--conditions", "feild", cwd=folder
    )
    assert_one_message(done, "clean, field or a file")


def test_the_pose_wanders_by_as_much_as_is_asked():
    error, errors = PoseError(FIELD, np.random.default_rng(1)), []
    for _ in range(20_000):
        error.travel(0.1, Pose())
        pose = error.added_to(Pose())
        errors.append((math.hypot(pose.x, pose.y), math.degrees(wrap(pose.yaw))))
    assert np.sqrt(np.mean(np.square(errors), axis=0)) == pytest.approx((0.05, 2), rel=0.1)


def test_depth_has_noise_holes_and_a_glossy_floor():
    true = frame_under()
    wall, floor = np.s_[70:140], np.s_[200:]
    noise = frame_under(depth_noise=0.02).depth[wall] - true.depth[wall]
    assert noise[abs(true.depth[wall] - 4) < 0.01].std() == pytest.approx(0.08, rel=0.15)
    assert (frame_under(depth_holes=0.1).depth == 0).mean() == pytest.approx(0.1, abs=0.02)
    glossy = frame_under(glossy_floor=0.9).depth
    assert (glossy[floor] == 0).mean() > 0.8 and (glossy[wall] > 0).all()


def test_tf_does_not_know_how_the_camera_is_really_mounted():
    true, tilted = frame_under(), frame_under(pitch_degrees=2)
    assert np.array_equal(true.camera, tilted.camera)
    x, _, z = tilted.points(np.arange(240)[:, None] > np.full(320, 180)).T
    assert np.degrees(np.arctan(np.polyfit(x, z, 1)[0])) == pytest.approx(2, abs=0.2)
    assert np.median(frame_under(base_height=0.15).heights[200:]) == pytest.approx(-0.15, abs=0.02)


def test_a_robot_that_drives_over_a_drop_falls_and_stays_there():
    with closing(Simulator(world_of(HALL + ", drops: [{box: [1, -1, 2, 1]}]}"))) as simulator:
        for _ in range(60):
            simulator.step(0.5, 0, 0.1)
        assert simulator.fallen and simulator.true_pose.x == pytest.approx(1, abs=0.1)


def test_driving_into_someone_is_counted_once():
    with closing(
        Simulator(world_of(HALL + "}"), conditions=Conditions(standing_seconds=99))
    ) as sim:
        sim.crowd.stand_at(Pose(1.5, 0))
        for _ in range(60):
            sim.step(0.5, 0, 0.1)
        assert (sim.take_contacts(), sim.take_contacts()) == (1, 0)
        assert sim.true_pose.x == pytest.approx(1.5 - 0.4, abs=0.06)


def test_the_guide_opens_no_door_that_the_robot_is_far_from():
    with closing(Simulator(flat((11, 5.8, 0)))) as simulator:
        simulator.set_doors_of("study", shut=True)
        SimulatedPerson(simulator).ask("Could you open the door?", 1)
        assert simulator.shut


def test_a_task_is_done_in_the_field_and_again_the_next_day(folder):
    options = "--world flat.yaml --memory m.db --conditions field --json".split()
    for day in ([], ["--start", "6", "5.8", "90", "--person", "nobody"]):
        done = evolife("run", "Find the plant", *options, *day, cwd=folder)
        [row] = json.loads(done.stdout)
        assert (done.returncode, row["status"]) == (0, "success")
    assert (
        "You have recognised this building" in Path(folder, row["trace"], "trace.jsonl").read_text()
    )


def test_a_corridor_is_recognised_though_the_pose_smears_its_map(wake):
    """From its far end, scans that are two degrees out wipe its walls off SLAM's map."""
    wobbly = Conditions(pose_metres=0.05, pose_degrees=2)
    robot = wake(world_of(CORRIDOR), conditions=wobbly)
    for x in (7, 14, 20):
        robot.services.perception.look()
        assert robot.services.motion.go_to(Goal(np.array([[x, 0.0]])), 30, Cancel()).status == "ok"
    robot = wake(world_of(CORRIDOR.replace("at: [1, 0]", "at: [2, 0.3]")), conditions=wobbly)
    robot.services.perception.look()
    robot.services.motion.go_to(Goal(np.array([[2.0, -0.5]])), 30, Cancel())
    assert robot.services.memory.news(0).recognised
