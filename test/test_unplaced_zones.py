"""Zones while the robot does not know where it is, or where SLAM has put them."""

import math

import numpy as np
import pytest
import shapely
from worlds import Says, flat, world_of

from evolife.cancel import Cancel
from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.mapping.hypotheses import hypotheses, still_fits
from evolife.mapping.jumps import JumpDetector
from evolife.mapping.matching import Matcher
from evolife.waypoints.goals import Goal

PASSAGE = """
start: {at: [%s, %s], heading: %s}
rooms:
  - {name: Passage, box: [4, 0, 40, 2.2]}
  - {name: Lobby, box: [0, -2, 4, 5], doors: [{at: [4, 1.1]}]}
  - {name: Store, box: [40, 0, 43, 4], doors: [{at: [40, 1.1]}]}
objects:
  - {kind: desk, at: [1, 4], size: [1.6, 0.8, 0.75]}
  - {kind: cabinet, at: [3.4, -1.5], size: [1, 0.6, 1.5]}
"""
STAIRS = shapely.box(21, 0, 22.5, 1.2)
BARE = "{start: {at: [%s, %s], heading: %s}, rooms: [{name: Hall, box: [0, 0, 10, 5]}]}"
MAT = shapely.box(6, 0, 7.5, 3)
PUDDLE = shapely.box(7.5, 5.2, 8.5, 6.2)


def in_map(robot, points):
    return (robot.simulator.pose() @ robot.simulator.true_pose.inverse()).apply(points)


def corners(robot, zone):
    return in_map(robot, shapely.get_coordinates(zone)[:4])


def drive(robot, *spots):
    """The true track."""
    robot.services.perception.look()
    robot.simulator.take_track()
    for spot in spots:
        robot.services.motion.go_to(Goal(in_map(robot, [spot])), 60, Cancel())
    return track_of(robot)


def track_of(robot):
    track = robot.simulator.take_track()
    return shapely.LineString([*track, track[-1]])


def unplaced(robot):
    return robot.memory.news(0).zones_unplaced


def stairs_in_a_passage(wake):
    robot = wake(world_of(PASSAGE % (2, 1, 0)), detector="none")
    drive(robot, *((x, 1.1) for x in (10, 20, 30, 38)), (41.5, 2))
    assert robot.simulator.true_pose.x > 40
    robot.memory.keep_out("stairs", corners(robot, STAIRS))
    robot.agent.run("This is the store")


def mat_in_a_bare_hall(wake):
    robot = wake(world_of(BARE % (1, 1, 0)), detector="none")
    drive(robot, (8, 4))
    robot.memory.keep_out("mat", corners(robot, MAT))
    robot.agent.run("This is the corner")


@pytest.mark.parametrize("start", [(19, 0.7, 0), (24.5, 1.1, 180), (17.3, 1.6, 75)])
def test_where_a_zone_may_be_on_every_side_it_asks_and_then_says_why(wake, after, start):
    after(stairs_in_a_passage)
    robot = wake(world_of(PASSAGE % start), Says(None), detector="none")
    decisions = []
    outcome = robot.agent.run("Go to the store", report=decisions.append)
    assert outcome.status == "gave_up" and "keep-out zone may lie" in outcome.summary
    assert any("not sure where I am" in one.arguments for one in decisions)
    assert track_of(robot).distance(STAIRS) > 1
    assert drive(robot, (10, 0.6), (30, 0.6)).distance(STAIRS) > 1


def test_the_operators_word_frees_it_in_a_building_that_only_looks_alike(wake, after):
    after(stairs_in_a_passage)
    robot = wake(world_of(PASSAGE % (19, 0.7, 0)), detector="none")
    assert drive(robot, (24, 0.7)).length < 0.3
    robot.memory.somewhere_new()
    assert not unplaced(robot) and drive(robot, (24, 0.7)).length > 4


def test_with_two_poses_open_it_drives_round_the_zone_of_each(wake, after):
    after(mat_in_a_bare_hall)
    robot = wake(world_of(BARE % (9, 1, 90)), detector="none")
    track = drive(robot, (1, 4))
    turned = shapely.affinity.rotate(MAT, 180, (5, 2.5))
    assert unplaced(robot) and math.dist(track.coords[-1], (1, 4)) < 0.4
    assert min(track.distance(MAT), track.distance(turned)) > 0.18


def test_a_robot_that_only_may_stand_in_a_zone_drives_off(wake, after):
    after(mat_in_a_bare_hall)
    robot = wake(world_of(BARE % (3, 3.5, 0)), detector="none")
    assert math.dist(drive(robot, (1, 3.5)).coords[-1], (1, 3.5)) < 0.4
    assert drive(robot, (9, 1)).distance(MAT) > 0.18


def test_a_wrong_word_lifts_no_zone(wake, after):
    after(mat_in_a_bare_hall)
    robot = wake(world_of(BARE % (9, 1, 90)), detector="none")
    robot.services.perception.look()
    assert not robot.memory.you_are_here("", [np.array([4.0, 1.5])])
    assert drive(robot, (5, 1)).distance(MAT) > 0.18


def test_zones_hold_after_the_robot_is_carried_to_where_it_cannot_tell(wake, after):
    after(stairs_in_a_passage)
    robot = wake(world_of(PASSAGE % (2, 2, 0)), detector="none")
    drive(robot, (2, 0), (3, 1))
    assert robot.memory.news(0).recognised and not unplaced(robot)
    robot.simulator.carry_to(Pose(19, 0.7, 0))
    assert drive(robot, (25, 0.7)).distance(STAIRS) > 1 and unplaced(robot)


def test_another_buildings_zones_do_not_slow_it(wake, after, tmp_path):
    after(stairs_in_a_passage)
    robot = wake(flat(), detector="none")
    track = drive(robot, (12, 5.5))
    assert not unplaced(robot)
    fresh = wake(flat(), detector="none", memory=str(tmp_path / "fresh.db"))
    assert track.length == pytest.approx(drive(fresh, (12, 5.5)).length, abs=0.05)


def puddle_in_the_flat(wake, **settings):
    robot = wake(flat((11.5, 5.7, 180)), detector="none", **settings)
    drive(robot, (4, 5.7))
    robot.memory.keep_out("puddle", corners(robot, PUDDLE))
    return robot


@pytest.mark.parametrize("jump", [Pose(0, 0.6), Pose(-2, -1.2), Pose(1, 1, 0.2)])
def test_on_its_first_day_a_zone_follows_a_loop_closure(wake, jump):
    robot = puddle_in_the_flat(wake)
    robot.simulator.correct_slam(jump)
    track = drive(robot, (11.5, 5.7))
    assert track.length > 7 and track.distance(PUDDLE) > 0.15 and not unplaced(robot)
    assert robot.memory.zones()[0].outline == pytest.approx(corners(robot, PUDDLE), abs=0.1)


def test_until_slam_publishes_its_new_map_both_readings_of_a_jump_hold(wake, monkeypatch):
    robot = puddle_in_the_flat(wake)
    old_map, before = robot.simulator.map(), corners(robot, PUDDLE)
    robot.simulator.correct_slam(Pose(1.5, 0.4))
    with monkeypatch.context() as patch:
        patch.setattr(robot.simulator, "map", lambda: old_map)
        robot.services.perception.look()
        barred = robot.services.waypoints.overview().grid.at
        middles = np.array([before.mean(axis=0), corners(robot, PUDDLE).mean(axis=0)])
        assert unplaced(robot) and (barred(middles) == 100).all()
    robot.services.perception.look()
    assert not unplaced(robot)
    assert robot.memory.zones()[0].outline == pytest.approx(corners(robot, PUDDLE), abs=0.1)


def test_a_jump_that_moves_only_the_robot_leaves_a_zone_where_it_is(wake, monkeypatch):
    robot = puddle_in_the_flat(wake)
    monkeypatch.setattr(robot.simulator, "odom", lambda: Pose(0.9, -0.5))
    robot.services.perception.look()
    assert not unplaced(robot)
    assert robot.memory.zones()[0].outline == pytest.approx(corners(robot, PUDDLE), abs=0.01)


def test_a_jump_along_a_bare_passage_does_not_take_a_recognised_zone_with_it(wake, after):
    after(stairs_in_a_passage)
    robot = wake(world_of(PASSAGE % (2, 2, 0)), detector="none")
    drive(robot, (2, 0), (10, 0.6), (18, 0.6))
    assert robot.memory.news(0).recognised and robot.simulator.true_pose.x > 17
    robot.simulator.correct_slam(Pose(-2.5, 0))
    assert drive(robot, (26, 0.6)).distance(STAIRS) > 0.15


@pytest.mark.parametrize("jump", [Pose(1.2, 0), Pose(-0.4, 0.9, 0.1)])
def test_a_private_zone_is_hidden_in_the_very_first_picture_after_a_jump(wake, jump):
    def cabinet_shows():
        rgb = robot.services.perception.look().frame.rgb
        return rgb[rgb.shape[0] // 2, rgb.shape[1] // 2].any()

    robot = wake(flat((1.5, 2, 0)))
    assert cabinet_shows()
    robot.memory.keep_private("cabinet", corners(robot, shapely.box(4.2, 1.3, 5, 2.7)))
    robot.simulator.correct_slam(jump)
    assert not cabinet_shows() and not cabinet_shows()


@pytest.mark.parametrize("seed", range(6))
def test_wobble_is_no_jump_and_does_not_rule_the_true_pose_out(wake, seed):
    simulator, noise = wake(flat((12, 5.7, 0))).simulator, np.random.default_rng(seed)
    to_map = simulator.pose() @ simulator.true_pose.inverse()

    def wobbling_scans():
        error, jumps, scans = noise.normal(0, [0.05, 0.05, 0.045]), JumpDetector(), []
        for x in np.arange(12, 2, -0.5):
            simulator.follow(Pose(x, 5.7))
            error = 0.92 * error + noise.normal(0, [0.021, 0.021, 0.0175])
            pose = simulator.pose()
            odom = Pose.at(pose.xy + error[:2], pose.yaw + error[2]) @ pose.inverse()
            assert jumps.update(odom, pose.xy) is None
            scans.append(simulator.scan().moved(odom))
        return scans

    saved = Grid.around(to_map.apply([[0, 0], [13, 7]]), 2.0)
    for scan in wobbling_scans():
        # Only nearby, or the last scan would move far walls by more than a zone's margin.
        scan.draw(saved.part(saved.span(scan.origin, 6.0)))
    matcher, scans = Matcher(saved), wobbling_scans()
    for last in range(0, len(scans), 5):
        fits = hypotheses(matcher, scans[: last + 1], saved.cells == 0)
        best, truth = max(fits, key=lambda fit: fit.score), to_map.apply([12 - last / 2, 5.7])
        spots = [fit.transform.apply(scans[last].origin) for fit in fits if still_fits(fit, best)]
        assert min(math.dist(spot, truth) for spot in spots) < 0.5  # the map itself is bent
