"""The floor's plane, what stands on it, and drops."""

import math
from contextlib import closing

import numpy as np
import pytest
import shapely
from photographs import real_frames
from worlds import world_of

from evolife.cancel import Cancel
from evolife.config import RobotConfig
from evolife.geometry import Pose, length
from evolife.mapping.floor import DROP, FLOOR
from evolife.mapping.grid import OCCUPIED, UNKNOWN, Grid
from evolife.mapping.scan import Scan
from evolife.memory.nav2_mask import Nav2Mask
from evolife.perception.cleaning import without_flying_pixels
from evolife.perception.coverage import coverage
from evolife.perception.floor_plane import FloorPlane, MountError, corrected
from evolife.sim.camera import CAMERAS
from evolife.sim.conditions import FIELD, Conditions
from evolife.sim.simulator import Simulator
from evolife.waypoints.goals import Goal

NOISY = {"depth_noise": 0.03, "depth_holes": 0.15, "flying_pixels": 0.45}
NOBODY = FIELD.model_copy(update={"walkers": 0, "standing_seconds": 0})
STAIRS = "drops: [{box: [2.5, -0.6, 3.7, 0.6]}]"
both_cameras = pytest.mark.parametrize("camera", CAMERAS)


def hall(more="", start="[0, 0]"):
    return world_of(
        f"{{start: {{at: {start}}}, rooms: [{{name: Hall, box: [-2, -2, 8, 2]}}], {more}}}"
    )


def drive(robot, x, y=0.0):
    """To a spot in the frame that it woke in. Returns how that ended, and the true path."""
    robot.services.perception.look()
    move = robot.services.motion.go_to(Goal(np.array([[x, y]])), 30, Cancel())
    return move.status, robot.simulator.take_track()


@both_cameras
@pytest.mark.parametrize(("pitch", "roll", "height"), [(4, 2, 0.15), (-4, -2, 0), (0, 0, 0.15)])
def test_the_error_of_a_mount_is_measured(camera, pitch, roll, height):
    conditions = Conditions(pitch_degrees=pitch, roll_degrees=roll, base_height=height, **NOISY)
    plane = FloorPlane()
    with closing(Simulator(hall(), CAMERAS[camera], conditions=conditions)) as simulator:
        for _ in range(5):
            plane.level(without_flying_pixels(simulator.frame()))
    error = plane.mount_error
    assert np.degrees([error.pitch, error.roll]) == pytest.approx((pitch, roll), abs=0.5)
    assert error.height == pytest.approx(height, abs=0.02)


@pytest.mark.parametrize("pitch", [0, 4, -4])
def test_real_frames_give_a_level_floor_with_nothing_on_it(pitch):
    plane, blind = FloorPlane(), Scan(np.zeros(2), np.zeros((1, 2)), np.zeros(1, bool))
    frames = real_frames()
    carpet = np.zeros((480, 640), bool)
    carpet[380:465, 220:480] = True
    bare = frames[3].points(carpet, 500)[:, :2]
    for frame in frames:
        tilted = corrected(frame, MountError(math.radians(pitch)))
        levelled, tilt = plane.level(without_flying_pixels(tilted))
        floor = (frame.depth > 0) & (frame.depth < 4) & (abs(frame.heights) < 0.08)
        assert np.median(abs(levelled.heights[floor])) < 0.015
        assert not pitch or np.median(abs(tilted.heights[floor])) > 0.1
        seen = coverage(levelled.thinned(160), tilt, blind, RobotConfig())
        assert (seen.obstacles.at(bare) == UNKNOWN).all() and (seen.floor.at(bare) != DROP).all()
        assert (seen.floor.cells == FLOOR).sum() > 100


@both_cameras
def test_a_poor_mount_and_poor_depth_make_no_obstacle(wake, camera):
    conditions = Conditions(pitch_degrees=4, roll_degrees=2, base_height=0.15, **NOISY)
    robot = wake(hall(), camera=camera, conditions=conditions)
    status, path = drive(robot, 6.5)
    grid = robot.services.waypoints.overview().grid
    assert status == "ok" and length(path) < 6.6
    assert OCCUPIED not in grid.cells[grid.span(np.array([[0, -1.5], [7, 1.5]]))]


@both_cameras
def test_a_box_under_the_lidar_is_avoided(wake, camera):
    box = "objects: [{kind: box, at: [3, 0], size: [0.3, 0.3, 0.1]}]"
    robot = wake(hall(box), camera=camera, conditions=NOBODY)
    status, path = drive(robot, 6)
    assert status == "ok"
    assert shapely.LineString(path).distance(shapely.box(2.85, -0.15, 3.15, 0.15)) > 0.21


def test_an_obstacle_goes_when_the_camera_sees_through_it(wake):
    robot = wake(hall("objects: [{kind: box, at: [2.2, 0], size: [0.3, 0.3, 0.1]}]"))

    def is_there():
        for _ in range(2):
            robot.services.perception.look()
        grid = robot.services.waypoints.overview().grid
        return OCCUPIED in grid.cells[grid.span(np.array([2.2, 0]), 0.3)]

    assert is_there()
    robot.simulator.move_object("box", Pose(6, 1.5))
    assert not is_there()


@both_cameras
@pytest.mark.parametrize("gloss", [0, 0.9])
def test_it_goes_round_a_stairwell(wake, camera, gloss):
    conditions = NOBODY.model_copy(update={"glossy_floor": gloss})
    robot = wake(hall(STAIRS), camera=camera, conditions=conditions)
    status, path = drive(robot, 6)
    assert status == "ok" and length(path) < 9
    assert shapely.LineString(path).distance(robot.simulator.plan.drops) > 0.18


@both_cameras
def test_it_looks_before_it_turns_a_corner(wake, camera):
    corner = "walls: [[[-2, 0.6], [3, 0.6]]], drops: [{box: [1.4, 0.65, 2.9, 2]}]"
    robot = wake(hall(corner), camera=camera)
    status, _ = drive(robot, -1, 1.3)
    assert status != "ok" and not robot.simulator.fallen


def test_it_does_not_back_onto_floor_that_it_has_not_seen(hands):
    robot = hands(hall("drops: [{box: [0.2, -1, 1.4, 1]}]", start="[3.2, 0]"))
    assert robot.step(moves=["back"] * 8).status == "blocked"
    assert not robot.simulator.fallen


def test_a_drop_is_remembered_with_its_site_and_told_to_nav2(wake):
    things = "objects: [{kind: bed, at: [6, -1.3], size: [2, 1.2, 0.5]}, {kind: sofa, at: [0, 1.5],"
    world = f"{STAIRS}, {things} size: [1.8, 0.8, 0.8]}}]"
    assert wake(hall(world)).agent.run("Find the bed").status == "success"

    robot = wake(hall(world, start="[4.4, 0]"), ask_people=False)  # with its back to the stairs
    robot.services.perception.look()
    assert robot.services.memory.news(0).recognised
    assert robot.services.waypoints.overview().grid.at(np.array([-1.3, 0])) == OCCUPIED
    assert robot.services.waypoints.room_to_move(-1.0) > -0.6


def test_the_mask_for_nav2_holds_drops_and_glass():
    masks = []
    drop = Grid.around(np.zeros((1, 2)), 4.0)
    drop.cells[drop.span(np.array([[2.0, -1], [3, 1]]))] = DROP
    mask = Nav2Mask(0.18, masks.append)
    mask.set_zones(Grid.around(np.zeros((1, 2)), 1.0))
    mask.set_unsensed(lambda _: drop, [Pose(0, 2)], Pose())
    assert (masks[-1].at(np.array([[2.5, 0], [0, 2], [0, 0]])) == OCCUPIED).tolist() == [1, 1, 0]
