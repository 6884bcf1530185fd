import itertools
import math

import numpy as np
import pytest
import shapely
from worlds import Says, flat, world_of

from evolife.agent.drawing import GREEN
from evolife.agent.tools import TOOLS
from evolife.errors import Failure
from evolife.geometry import Pose, densify, length, norm


def test_there_are_the_papers_fourteen_tools_and_those_of_memory_and_skills():
    assert set(TOOLS) == set(
        """observe observe_panorama_candidates observe_map process_image localize_object
        verify_object navigate_candidate step navigate_pixel navigate_object stop ask_human
        remember_place navigate_place recall navigate_scene remember_scene remember_fact
        correct_memory forget set_location run_skill""".split()
    )


def test_candidates_are_reachable_apart_and_drawn(hands):
    robot = hands(flat((6, 5.8, 0)))
    result = robot.observe(views="around")
    assert [p.caption.split()[0] for p in result.pictures] == ["front", "left", "back", "right"]
    assert abs(robot.at.yaw) < 0.1
    candidates = list(result.candidates.values())
    assert len(candidates) >= 3
    for candidate in candidates:
        route = robot.woke.apply(densify(candidate.route, 0.05))
        room = robot.simulator.plan.standing_room.buffer(0.005)  # the lidar's noise
        assert shapely.contains_xy(room, *route.T).all()
    assert all(norm(a.point - b.point) >= 1 for a, b in itertools.combinations(candidates, 2))
    assert (result.pictures[0].image == GREEN).all(axis=-1).sum() > 200

    name, candidate = max(result.candidates.items(), key=lambda pair: pair[1].distance)
    assert robot.navigate_candidate(candidate=name).status == "ok"
    assert robot.at.distance_to(robot.woke.apply(candidate.point)) < 0.35
    with pytest.raises(Failure, match="not a current candidate"):
        robot.navigate_candidate(candidate=name)


def test_step_moves_in_order_and_refuses_to_hit_things(hands):
    robot = hands()
    robot.step(moves=["left", "left", "left", "forward", "forward", "back"])
    assert (robot.at.x, robot.at.y, robot.at.yaw) == pytest.approx(
        (1.5, 2.25, math.pi / 2), abs=0.05
    )
    assert robot.step(moves=["back"] * 8).status == "blocked"  # the desk
    assert robot.at.y == pytest.approx(2.25, abs=0.05)


def test_a_floor_pixel_is_driven_to_from_the_pose_of_its_picture(hands):
    robot = hands()
    robot.step(moves=["left"] * 4)
    robot.navigate_pixel(picture="V1", x=320, y=240 + 320 * 1.1 / 2.0)  # 2 m ahead of the start
    assert robot.at.distance_to(np.array([3.5, 2])) < 0.3


def test_floor_beyond_the_reach_of_depth_is_driven_to_as_well(hands):
    robot = hands(flat((2.5, 5.8, 0)))
    robot.navigate_pixel(picture="V1", x=320, y=240 + 320 * 1.1 / 8.0)
    assert robot.at.distance_to(np.array([10.5, 5.8])) < 0.5


def test_a_move_after_an_answer_says_how_far_the_directions_have_got(hands):
    robot = hands(flat((2.5, 5.8, 0)))
    robot.ask_human(question="Where is the bed?")
    details = robot.step(moves=["forward"] * 8).details + robot.step(moves=["right"] * 3).details
    assert "2 m ahead and 0 m to the" in details and "face 90 degrees right" in details


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("navigate_pixel", {"picture": "V1", "x": 320, "y": 240}, "above the floor"),
        ("navigate_pixel", {"picture": "V1", "x": 900, "y": 400}, "outside V1"),
        ("navigate_pixel", {"picture": "V9", "x": 1, "y": 1}, "no picture V9"),
        ("navigate_pixel", {"picture": "V1", "x": "nan", "y": 1}, "finite"),
        ("navigate_place", {"place": "P77"}, "no place P77"),
        ("navigate_object", {"object": "P1"}, "pattern"),
        ("localize_object", {"picture": "V1", "label": "x", "box": [9, 9, 3, 3]}, "in that order"),
        ("localize_object", {"picture": "V1", "label": "x"}, "box or a point"),
        ("process_image", {"picture": "V1", "crop": [0, 0, 700, 10]}, "outside V1"),
        ("remember_place", {"label": "?!"}, "a word"),
        ("step", {"moves": ["jump"]}, "moves.0"),
    ],
)
def test_a_bad_call_says_why_and_moves_nothing(hands, tool, arguments, cause):
    robot = hands()
    with pytest.raises(Failure, match=cause):
        getattr(robot, tool)(**arguments)
    assert robot.at == robot.woke


def test_an_object_is_measured_from_depth_with_no_detector(hands):
    robot = hands(detector="none")
    assert not robot.first.things
    [thing] = robot.localize_object(picture="V1", label="Cabinet", box=[248, 214, 392, 368]).things
    long, _, height = thing.body.size
    assert (long, height) == pytest.approx((1.2, 1.3), abs=0.15)
    assert robot.woke.apply(thing.body.spot[:2]) == pytest.approx((4.3, 2), abs=0.1)
    assert robot.verify_object(object=f"O{thing.id}").verdict == "unconfirmed"  # by depth alone
    robot.navigate_object(object=f"O{thing.id}")
    assert 3.3 <= robot.at.x < 4.1


def test_pixels_of_a_zoom_and_of_a_panorama_map_back(hands):
    robot = hands(detector="none")
    [zoom] = robot.process_image(
        picture="V1", crop=[300, 200, 420, 320], zoom=4, enhance=True
    ).pictures
    assert zoom.size == (480, 480)
    [zoomed] = robot.localize_object(picture=zoom.id, label="a", point=[200, 240]).things
    assert robot.woke.apply(zoomed.body.spot[:2]) == pytest.approx((4.3, 1.74), abs=0.06)

    [panorama] = robot.observe_panorama_candidates().pictures
    [right] = robot.localize_object(picture=panorama.id, label="b", point=[1000, 150]).things
    assert robot.woke.apply(right.body.spot[:2]) == pytest.approx((1.5, 0.05), abs=0.15)


def test_the_map_shows_places_and_has_no_depth(hands):
    robot = hands()
    robot.remember_place(label="my corner")
    result = robot.observe_map()
    assert "my corner" in result.details
    with pytest.raises(Failure, match="no depth"):
        robot.navigate_pixel(picture=result.pictures[0].id, x=5, y=5)


def test_an_object_is_approached_from_its_own_side_of_a_wall(hands):
    robot = hands(flat(bed=None, cabinet={"at": [4.85, 2], "size": [0.2, 0.4, 1.3]}))
    cabinet = robot.seen("cabinet")
    for x, y in ((3.6, 5.8), (7.8, 5.8), (5.5, 2)):
        place = robot.work.services.memory.remember(
            "spot", "", robot.woke.inverse() @ Pose(x, y), [], [], 0
        )
        assert robot.navigate_place(place=f"P{place.id}").status == "ok"
    assert robot.verify_object(object=cabinet).verdict == "walled_off"
    robot.navigate_object(object=cabinet)
    assert 3.7 < robot.at.x < 5


def test_a_route_avoids_an_overhang_that_the_lidar_misses(hands):
    robot = hands(
        world_of("""
        start: {at: [1, 2]}
        rooms: [{name: Hall, box: [0, 0, 8, 4]}]
        objects:
          - {kind: table top, at: [3.2, 2], size: [1, 1.4, 0.05], base: 0.7}
          - {kind: wardrobe, at: [5.6, 2], size: [0.5, 1, 2]}
        """)
    )
    result = robot.navigate_object(object=robot.seen("wardrobe"))
    track = shapely.LineString(robot.simulator.take_track())
    assert result.status == "ok"
    assert track.distance(shapely.box(2.7, 1.3, 3.7, 2.7)) > 0.2
    assert track.length < 5


def test_a_bump_into_what_no_sensor_shows_is_driven_around(hands):
    robot = hands(
        world_of("""
        start: {at: [1, 2]}
        rooms: [{name: Hall, box: [0, 0, 8, 4]}]
        objects:
          - {kind: kerb, at: [3, 2], size: [0.1, 0.2, 0.03]}
          - {kind: wardrobe, at: [5.6, 2], size: [0.5, 0.4, 2]}
        """)
    )
    assert robot.navigate_object(object=robot.seen("wardrobe")).status == "ok"
    assert robot.at.x > 4.3
    assert length(robot.simulator.take_track()) < 6


def test_a_place_keeps_its_pose_views_and_dialogue(hands):
    robot = hands()
    answer = robot.ask_human(question="Where is the bed?").exchange
    robot.remember_place(label="Zoë's nook", description="by the desk")
    robot.step(moves=["forward"] * 6)
    found = robot.recall(query="ZOË'S  NOOK")
    assert found.places[0].dialogue == [answer]
    assert found.pictures[0].size == (320, 240)
    robot.navigate_place(place=f"P{found.places[0].id}")
    assert robot.at.distance_to(robot.woke.xy) < 0.3


def test_silence_is_a_typed_result(hands):
    with pytest.raises(Failure) as failure:
        hands(person=Says(None)).ask_human(question="Hello?")
    assert failure.value.status == "no_answer"
