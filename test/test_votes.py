"""Sightings are evidence: they add up, are outvoted, and do not make an object grow."""

from dataclasses import replace

import numpy as np
import pytest
from worlds import flat

from evolife.geometry import Pose
from evolife.memory.records import BELIEVED, SURE, Query
from evolife.perception.frame import Box
from evolife.perception.objects import Body, Sighting
from evolife.sim.conditions import Conditions


def sighting(label, view, box=(2, -0.4, 3, 0.4), top=0.8):
    """Each `view` is from another spot."""
    left, low, right, high = box
    outline = np.array([[left, low], [right, low], [right, high], [left, high]], float)
    body = Body(outline, 0.0, top, np.array([left, view / 1e3, 0.4]), Pose(0, 0.3 * view))
    return Sighting(label, "", Box(0, 0, 1, 1), body)


@pytest.fixture
def memory(wake):
    return wake(flat()).services.memory


def test_one_glimpse_is_no_certainty_and_several_views_are(memory):
    confidences = [memory.note([sighting("table", view)])[0].confidence for view in range(4)]
    assert confidences[0] < BELIEVED < confidences[1] and confidences[-1] > SURE


def test_no_number_of_views_is_surer_than_the_detector(memory):
    for view in range(12):
        [table] = memory.note([replace(sighting("table", view), confidence=0.5)])
    assert table.confidence < 0.5


def test_a_wrong_label_is_outvoted(memory):
    for view, label in enumerate(["toilet", "table", "table"]):
        memory.note([sighting(label, view)])
    assert not memory.recall(Query("toilet")).things
    assert memory.recall(Query("table")).things[0].confidence >= 0.5


def test_a_chair_at_a_table_does_not_vote_against_it(memory):
    def chair(view):
        return sighting("chair", view, box=(2, -0.2, 2.4, 0.2), top=0.85)

    [before, _] = memory.note([sighting("table", 0), chair(0)])
    for view in range(1, 5):
        memory.note([chair(view)])
    assert memory.thing(before.id).confidence == before.confidence


def test_a_mislabelled_table_does_not_become_part_of_what_stands_on_it(memory):
    seen = sighting("ball", 0, box=(2.7, -0.1, 2.9, 0.1), top=1.0)
    [ball] = memory.note([replace(seen, body=replace(seen.body, bottom=0.8))])
    [table] = memory.note([sighting("ball", 1)])
    assert table.id != ball.id and memory.thing(ball.id).body.span < 0.3


def test_an_object_does_not_grow_with_noisy_views(hands):
    robot = hands(conditions=Conditions(depth_noise=0.03, flying_pixels=0.45, pose_degrees=2))
    for _ in range(6):
        robot.observe(views="around")
    [cabinet] = robot.recall(query="cabinet").things
    long, deep, _ = cabinet.body.size
    assert long == pytest.approx(1.2, abs=0.2) and deep < 0.6


def test_a_bare_surface_confirms_nothing(hands):
    robot = hands()
    [cabinet] = [thing for thing in robot.first.things if thing.label == "cabinet"]
    wrong = Sighting(
        "toilet", "", Box(0, 0, 1, 1), replace(cabinet.body, spot=cabinet.body.spot + 0.01)
    )
    [toilet] = robot.work.services.memory.note([wrong])
    assert robot.verify_object(object=f"O{toilet.id}").verdict != "present"
    assert robot.verify_object(object=f"O{cabinet.id}").verdict == "present"
