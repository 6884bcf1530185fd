"""Waking up in the right place, and staying there."""

import math

import numpy as np
import pytest
from worlds import flat, world_of

from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED
from evolife.memory.archive import Archive
from evolife.memory.records import Query
from evolife.memory.sites import read_sites
from evolife.waypoints.goals import Goal

ELSEWHERE = """
start: {at: [2, 2]}
rooms: [{name: Hall, box: [0, 0, 8, 9]}, {name: Den, box: [5, 5, 8, 9], doors: [{at: [6, 5]}]}]
objects: [{kind: sofa, at: [1, 7], size: [1, 2, 0.8]}]
"""


def test_tomorrow_it_recognises_the_site_and_goes_straight_there(wake, tmp_path):
    wake(flat()).agent.run("Go to the plant")
    wake(world_of(ELSEWHERE)).agent.run("Go to the sofa")

    robot = wake(flat((11.5, 5, 200)))
    outcome = robot.agent.run("Go to the study")
    assert (outcome.status, outcome.questions, outcome.decisions) == ("success", 0, 3)
    assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Study"
    today, other = read_sites(tmp_path / "memory.db")
    assert sorted(place.label for place in today.places) == ["Room 12", "Study", "start"]
    assert [thing.label for thing in other.things] == ["sofa"]


def test_old_places_are_not_used_in_another_building(wake):
    robot = wake(flat())
    robot.agent.run("Go to the plant")
    [study] = robot.services.memory.recall(Query("study")).places

    robot = wake(world_of(ELSEWHERE))
    robot.agent.run("Go to the sofa")
    found = robot.services.memory.recall(Query("study"))
    assert (found.places, found.recognised, found.elsewhere) == ([], False, True)
    with pytest.raises(Failure, match="no place"):
        robot.services.memory.place(study.id)


def test_what_was_saved_before_the_match_is_merged_in(wake, tmp_path):
    world = flat((3, 5.8, 0))
    world.rooms[2].doors[0].shut = True
    wake(world).agent.run("Go to the plant")

    robot = wake(flat((8.5, 1, 0)))  # in the room that was shut
    memory = robot.services.memory
    view = robot.services.perception.look()
    assert not memory.news(0).recognised
    corner = memory.remember("corner", "", view.frame.pose, [b"view"], [], 0)
    for spot in ((-0.7, 4.8), (-5, 4.8), (3, 4.8)):  # out, and up and down the hall
        robot.services.motion.go_to(Goal(np.array([spot])), 20, Cancel())
    assert robot.agent.run("Go to the bench").questions == 0
    assert memory.place(corner.id).pose.distance_to([0, 0]) < 0.1
    assert memory.picture(f"P{corner.id}") == b"view"

    [site] = read_sites(tmp_path / "memory.db")
    [saved] = [place for place in site.places if place.label == "corner"]
    assert saved.pose.xy == pytest.approx((8.5 - 3, 1 - 5.8), abs=0.1)


def test_an_object_that_moved_overnight_is_checked_and_found_again(wake):
    robot = wake(flat())
    robot.agent.run("Go to the laptop")
    robot.agent.run("Go to the plant")

    robot = wake(flat((6, 6, 0), laptop={"at": [6.8, 1.6], "base": 0.55}))
    assert robot.agent.run("Go to the laptop").status == "success"
    assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Room 12"
    assert len(robot.services.memory.recall(Query("laptop")).things) == 1


def arrived(robot, name):
    plan = robot.simulator.plan
    return plan.arrived(robot.simulator.true_pose.xy[None], plan.world.named(name))[0]


def true_position(robot, pose):
    return (robot.simulator.true_pose @ robot.simulator.pose().inverse() @ pose).xy


@pytest.fixture
def known_flat(after):
    return after(a_day_in_the_flat)


def a_day_in_the_flat(wake):
    robot = wake(flat())
    for task in ("Go to the bench", "Go to the bed", "Go to the plant"):
        assert robot.agent.run(task).status == "success"
    [study] = robot.services.memory.recall(Query("study")).places
    return true_position(robot, study.pose)


def test_it_stays_aligned_when_slam_corrects_itself(wake, known_flat):
    robot = wake(flat((11.5, 5, 200)))
    robot.services.perception.look()
    robot.simulator.correct_slam(Pose(1.5, -2, 0.3))
    robot.services.perception.look()
    [study] = robot.services.memory.recall(Query("study")).places
    assert true_position(robot, study.pose) == pytest.approx(known_flat, abs=0.15)


def test_a_correction_in_mid_drive_does_not_end_at_the_wrong_spot(wake, known_flat):
    robot = wake(flat((11.5, 5, 200)))
    step, jumps = robot.simulator.step, [Pose(-2.5, 0, 0)]

    def step_and_jump(*command):
        step(*command)
        if robot.simulator.driven > 3 and jumps:
            robot.simulator.correct_slam(jumps.pop())

    robot.simulator.step = step_and_jump
    assert robot.agent.run("Go to the study").status == "success"
    assert not jumps and arrived(robot, "study")


@pytest.mark.parametrize(
    ("known", "shift", "pause"), [(False, 0.25, 0), (True, 0.1, 0), (True, 0.045, 4000)]
)
def test_an_object_does_not_grow_as_the_map_shifts_under_it(wake, known, shift, pause):
    if known:
        wake(flat()).agent.run("Go to the plant")
    robot = wake(flat((11.5, 3, -70)), at=2e9)
    simulator, perception = robot.simulator, robot.services.perception

    def length_of_the_plant():
        for _ in range(5):
            simulator.time += 1
            perception.look()
        return max(thing.body.size[0] for thing in robot.memory.recall(Query("plant")).things)

    before = length_of_the_plant()
    assert robot.memory.news(0).recognised == known
    for _ in range(3):
        simulator.time += pause
        simulator.correct_slam(Pose(0, shift))
        assert length_of_the_plant() == pytest.approx(before, abs=0.06)


def test_what_only_depth_saw_moves_with_a_correction(wake):
    robot = wake(flat(bench={"at": [3.2, 2], "size": [0.4, 0.6, 0.12]}))  # under the lidar
    robot.services.perception.look()

    def blocked(x, y):
        grid = robot.services.waypoints.overview().grid
        return (grid.cells[grid.span(np.array([x, y]), 0.15)] == OCCUPIED).any()

    assert blocked(1.6, 0) and not blocked(1.6, 1.2)
    robot.simulator.correct_slam(Pose(0, 1.2))
    assert blocked(1.6, 1.2) and not blocked(1.6, 0)


@pytest.mark.parametrize("spot", [Pose(2, 6, 1), Pose(8, 3, -2)])
def test_it_notices_that_it_has_been_carried(wake, known_flat, tmp_path, spot):
    before = read_sites(tmp_path / "memory.db")[0].grid
    robot = wake(flat((11.5, 3, 90)), ask_people=False)
    assert robot.agent.run("Go to the plant").status == "success"
    robot.simulator.carry_to(spot)
    robot.services.perception.look()
    for study in robot.services.memory.recall(Query("study")).places:  # none, or the right one
        assert true_position(robot, study.pose) == pytest.approx(known_flat, abs=0.2)
    assert robot.agent.run("Go to the study").status == "success"
    assert arrived(robot, "study")
    [site] = read_sites(tmp_path / "memory.db")
    walls = site.grid.onto(before) == OCCUPIED
    assert (walls & (before.cells == FREE)).sum() < 0.03 * walls.sum()


def test_a_new_sites_entries_follow_a_loop_closure(wake):
    robot = wake(flat())
    robot.agent.run("Go to the plant")
    memory = robot.services.memory

    def positions():
        found = memory.news(0)
        poses = [p.pose for p in found.places if p.label in ("Study", "Room 12")]
        poses += [Pose.at(t.body.centre) for t in found.things if t.label == "cabinet"]
        return np.array([true_position(robot, pose) for pose in poses])

    before = positions()
    robot.simulator.correct_slam(Pose(0.25, -0.2, 0.03))
    robot.agent.run("This is the sunny corner")
    assert len(before) == 3 and positions() == pytest.approx(before, abs=0.1)


def test_the_saved_map_follows_the_furniture(wake, known_flat, tmp_path):
    def cells_at(x, y):
        [site] = read_sites(tmp_path / "memory.db")
        return set(site.grid.cells[site.grid.span(np.array([x - 1.5, y - 2]), 0.1)].ravel())

    old_face, new_face = (1, 6.5), (6, 6.5)
    assert OCCUPIED in cells_at(*old_face) and cells_at(*new_face) == {FREE}
    robot = wake(flat((11.5, 5, 200), bench={"at": [6, 6.7]}))
    assert robot.agent.run("Go to the study").status == "success"
    assert OCCUPIED not in cells_at(*old_face) and OCCUPIED in cells_at(*new_face)


def signed(study, room):
    world = flat((11.5, 5, 200))
    for own, name in zip(world.rooms[1:], (study, room), strict=True):
        own.name = own.sign = name
    return world


def test_signs_tell_two_identical_floors_apart(wake, known_flat, tmp_path):
    upstairs = signed("Lounge", "Room 22")
    robot = wake(upstairs, ask_people=False, budget__decisions=12)
    assert robot.agent.run("Go to room 12").status != "success"
    assert robot.agent.run("Go to the lounge").status == "success"
    for world, goal in ((signed("Study", "Room 12"), "study"), (upstairs, "lounge")):
        robot = wake(world, ask_people=False)
        assert robot.agent.run(f"Go to the {goal}").status == "success" and arrived(robot, goal)
    floors = [{place.label for place in s.places} for s in read_sites(tmp_path / "memory.db")]
    assert floors == [{"Lounge", "Room 22", "start"}, {"Study", "Room 12", "start"}]


def test_a_match_that_proves_wrong_leaves_the_saved_site_as_it_was(wake, known_flat, tmp_path):
    def contents(site):
        things = sorted((thing.id, thing.label) for thing in site.things)
        return things, sorted(p.label for p in site.places if p.label != "start")

    [before] = read_sites(tmp_path / "memory.db")
    upstairs = signed("Lounge", "Room 22")
    upstairs.objects[4].kind, upstairs.start.at, upstairs.start.heading = "lamp", (11.5, 3), -70
    robot = wake(upstairs, ask_people=False)
    assert robot.agent.run("This is the nook").status == "success"
    assert robot.services.memory.recall(Query("lamp")).things
    assert robot.services.memory.news(0).recognised

    assert robot.agent.run("Go to the lounge").status == "success"
    assert robot.agent.run("Go to the nook").status == "success"
    assert robot.simulator.true_pose.distance_to((11.5, 3)) < 0.4
    today, old = read_sites(tmp_path / "memory.db")
    assert contents(old) == contents(before)
    assert np.array_equal(old.grid.cells, before.grid.cells)
    assert "lamp" in {thing.label for thing in today.things}


def test_one_changed_sign_does_not_lose_the_site(wake, known_flat, tmp_path):
    robot = wake(signed("Study", "Guest Room"), ask_people=False)
    assert robot.agent.run("Go to the study").status == "success" and arrived(robot, "study")
    assert robot.services.memory.news(0).recognised
    assert len(read_sites(tmp_path / "memory.db")) == 1


TWINS = """
start: {at: [2, 2]}
rooms:
  - {name: Hall, box: [0, 0, 24, 9]}
  - {name: Red Room, sign: Red Room, box: [0, 0, 12, 6], doors: [{at: [9, 6]}]}
  - {name: Blue Room, sign: Blue Room, box: [12, 0, 24, 6], doors: [{at: [21, 6]}]}
objects:
  - {kind: desk, at: [5, 0.6], size: [1.5, 1, 1]}
  - {kind: desk, at: [17, 0.6], size: [1.5, 1, 1]}
  - {kind: plant, at: [0.5, 8.5], size: [0.5, 0.5, 1.2]}
"""


def a_day_in_the_twins(wake):
    robot = wake(world_of(TWINS))
    for task in ("Go to the plant", "Go to the blue room", "Go to the desk"):
        robot.agent.run(task)


@pytest.fixture
def in_a_twin(after):
    """Shut into one of two rooms that look the same."""
    after(a_day_in_the_twins)
    world = world_of(TWINS)
    world.start.at = (20, 3.5)
    world.rooms[2].doors[0].shut = True
    return world


def test_an_operator_settles_which_twin_it_is(wake, in_a_twin):
    robot = wake(in_a_twin)
    memory = robot.services.memory
    robot.services.perception.look()
    assert not memory.news(0).recognised
    with pytest.raises(Failure, match="no saved site or place"):
        memory.you_are_here("the moon", [])
    assert memory.you_are_here("the BLUE  room", [])
    [plant] = memory.recall(Query("plant")).things
    assert true_position(robot, Pose.at(plant.body.centre)) == pytest.approx((0.5, 8.5), abs=0.4)


def test_an_operator_can_point_at_the_map(wake, in_a_twin):
    robot = wake(in_a_twin)
    assert robot.services.memory.you_are_here("", [np.array([18.5, 1.0, 0])])
    [plant] = robot.services.memory.recall(Query("plant")).things
    assert true_position(robot, Pose.at(plant.body.centre)) == pytest.approx((0.5, 8.5), abs=0.4)


def test_an_unsure_robot_looks_around_and_then_asks(wake, in_a_twin):
    robot, tools = wake(in_a_twin), []
    outcome = robot.agent.run(
        "Go to the plant", report=lambda decision: tools.append(decision.tool)
    )
    assert outcome.status == "success"
    assert tools.index("observe") < tools.index("ask_human") == tools.index("set_location") - 1
    assert "navigate_candidate" not in tools[tools.index("set_location") :]


def test_a_person_cannot_place_it_where_its_scans_do_not_fit(wake, known_flat):
    robot = wake(world_of(ELSEWHERE))
    assert not robot.services.memory.you_are_here("study", [])
    assert robot.agent.run("You are in the study").status == "success"
    assert robot.services.memory.recall(Query("study")).places == []


def test_with_amcl_the_site_is_named_outright(wake, tmp_path):
    world = world_of(TWINS)
    wake(world, site="Ground floor").agent.run("This is the dock")
    with Archive(tmp_path / "memory.db", "edit") as archive:
        archive.add_site("First floor", read_sites(tmp_path / "memory.db")[0].grid)

    robot = wake(world, site="groundfloor")
    robot.services.perception.look()
    [dock] = robot.services.memory.recall(Query("dock")).places
    assert dock.pose == Pose()

    world.start.at, world.start.heading = (4, 7.5), math.degrees(2)  # and AMCL does not know
    robot = wake(world, site="Ground floor")
    robot.services.perception.look()
    assert robot.services.memory.recall(Query("dock")).places == []
