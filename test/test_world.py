import json
import math
from xml.etree import ElementTree

import pytest
import shapely
import yaml
from commands import assert_one_message, evolife
from worlds import FLAT, flat, shared

from evolife.bench.story import load_story, shipped
from evolife.errors import InputError
from evolife.geometry import length
from evolife.sim.floorplan import FloorPlan
from evolife.sim.loading import load_world


def test_the_office_is_a_whole_floor():
    world = load_world(shipped("office.yaml"))
    assert FloorPlan(world).floor.area >= 600
    assert world.named("625")[0].sign == "Room 625"
    assert world.named("glass office")[0].walls == "frosted"
    assert world.named("elevator")


@pytest.mark.parametrize(
    "saved",
    [
        FLAT.replace("\n", "\r\n").encode(),
        FLAT.encode("utf-8-sig"),
        FLAT.encode("utf-16"),
        FLAT.replace("[1.5, 2]", "['1.5', 2.]").encode(),
    ],
)
def test_a_world_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "w.yaml").write_bytes(saved)
    assert load_world(tmp_path / "w.yaml") == flat()


@pytest.mark.parametrize("sign", ["010", "No", "6.20", "1:30"])
def test_a_sign_keeps_its_spelling(tmp_path, sign):
    (tmp_path / "w.yaml").write_text(FLAT.replace("sign: Study", f"sign: {sign}"))
    assert load_world(tmp_path / "w.yaml").rooms[1].sign == sign


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("rooms: [", "line 1"),
        (FLAT.replace("heading", "headng"), "start.headng"),
        (FLAT.replace("[3.6, 4.6]", "[3.6, 3]"), "not on a wall of Study"),
        (FLAT.replace("[0, 0, 13, 7]", "[0, 0, 1300, 7]"), "limit of 200 m"),
        (FLAT.replace("[1.5, 2]", "[nan, 2]"), "start.at.0"),
        (FLAT.replace("[0.6, 1.2, 1.3]", "[0,6, 1,2, 1,3]"), "objects.0.size"),
        (FLAT + "objects: []", "objects is set twice"),
        ("#" * 5_000_001, "limit of 5 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_world_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "w.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_world(tmp_path / "w.yaml")


def test_a_house_needs_its_assets(tmp_path):
    (tmp_path / "house.json").write_text(json.dumps({"metadata": {}}))
    with pytest.raises(InputError, match=r"asset-database\.json beside it"):
        load_world(tmp_path / "house.json")
    (tmp_path / "asset-database.json").write_text("{}")
    with pytest.raises(InputError, match="lacks 'walls'"):
        load_world(tmp_path / "house.json")


def test_a_procthor_house_keeps_its_geometry():
    world = load_world(shared("houses/house_03.json"))
    [dresser] = world.named("Dresser|4|0")
    assert dresser.at == pytest.approx((3.1006, 5.8065), abs=1e-3)
    left, bottom, right, top = dresser.footprint.bounds
    assert top - bottom > right - left  # it stands along the wall at x = 3.49
    assert world.start.at == pytest.approx((5.25, 5.25))
    assert world.start.pose.yaw == pytest.approx(-math.pi / 2)
    walls = FloorPlan(world).walls
    assert not walls.intersects(shapely.Point(1.61, 3.486))  # the doorway
    assert walls.intersects(shapely.Point(1.05, 3.486))


def test_arrival_needs_a_metre_and_no_wall_between():
    world = flat()
    plan, cabinet = FloorPlan(world), world.named("cabinet")
    points = shapely.get_coordinates(shapely.MultiPoint([(3.35, 2), (3.25, 2), (5.3, 2.3)]))
    assert plan.arrived(points, cabinet).tolist() == [True, False, False]
    path = plan.shortest_path(world.start.pose.xy, cabinet)
    assert length(path) == pytest.approx(1.8, abs=0.05)


@pytest.mark.parametrize(
    ("task", "cause"),
    [("{text: Go to the moon}", "names nothing"), ("{text: Find the bed, shut: [Hall]}", "Hall")],
)
def test_a_story_is_checked_before_it_runs(tmp_path, task, cause):
    (tmp_path / "flat.yaml").write_text(FLAT)
    (tmp_path / "story.yaml").write_text(f"visits: [{{world: flat.yaml, tasks: [{task}]}}]")
    with pytest.raises(InputError, match=cause):
        load_story(tmp_path / "story.yaml")


def test_a_world_is_exported_to_gazebo_with_its_words_as_pictures_only(tmp_path):
    (tmp_path / "flat.yaml").write_text(FLAT.replace("sign: Study", "sign: '<R&D>'"))
    assert evolife("sdf", "flat.yaml", "out", cwd=tmp_path).returncode == 0
    world = ElementTree.parse(tmp_path / "out/world.sdf").find("world")
    names = [model.get("name") for model in world.findall("model")]
    assert names == ["building", "door_0", "door_1", "robot"]
    assert [(tmp_path / "out" / one.text).exists() for one in world.iter("albedo_map")] == [
        True
    ] * 2
    bridged = yaml.safe_load((tmp_path / "out/bridge.yaml").read_text())
    topics = tuple(one.text for one in world.iter() if one.tag.endswith("topic"))
    unknown = [one for one in bridged if not one["gz_topic_name"].startswith(topics)]
    assert [one["gz_topic_name"] for one in unknown] == ["/clock"]
    assert_one_message(evolife("sdf", "flat.yaml", "out", cwd=tmp_path), "not empty")
