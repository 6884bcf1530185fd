import cv2
import numpy as np
import pytest
from worlds import shared

from evolife.bench.suites.from_map import world_from_map
from evolife.bench.suites.tasks import floor_episodes, route_episodes
from evolife.geometry import length
from evolife.sim.floorplan import FloorPlan

MAP = """{image: map.pgm, resolution: 0.1, origin: [-1, 2, 0],
    occupied_thresh: 0.65, free_thresh: 0.196}"""


@pytest.fixture
def saved(tmp_path):
    """Two rooms of 10 by 8 m with a door between them, in unknown surroundings."""
    image = np.full((100, 230), 205, np.uint8)
    image[9:91, 9:213] = 0
    image[10:90, 10:110] = image[10:90, 112:212] = image[20:30, 110:112] = 254
    cv2.imwrite(str(tmp_path / "map.pgm"), image)
    (tmp_path / "map.yaml").write_text(MAP)
    return tmp_path / "map.yaml"


def test_a_map_becomes_a_furnished_world_by_its_seed(saved):
    world = world_from_map(saved, "a")
    assert world == world_from_map(saved, "a") != world_from_map(saved, "b")
    plan = FloorPlan(world)
    assert plan.fits(np.array([10.1, 9.5])) and not plan.fits(np.array([10.1, 5]))
    assert plan.room_at(np.array([5, 6])) != plan.room_at(np.array([15, 6]))
    assert len(world.objects) > 12
    assert all(plan.shortest_path(world.start.pose.xy, [t]) is not None for t in world.objects)


@pytest.mark.parametrize("name", ["avidbots_office/map.yaml", "aws_small_house/map.yaml"])
def test_a_real_map_becomes_a_world(name):
    world = world_from_map(shared(f"maps/{name}"), "0")
    plan = FloorPlan(world)
    assert plan.shortest_path(world.start.pose.xy, world.objects[:1]) is not None


def test_floor_tasks_are_seeded_and_far():
    episodes = floor_episodes(3, 0, None)
    assert episodes == floor_episodes(3, 0, None) != floor_episodes(3, 1, None)
    plan = FloorPlan(episodes[0].world)
    assert plan.floor.area > 600
    for episode in episodes:
        targets = episode.world.targets(episode.tasks[0].stages[0])
        assert 11 < length(plan.shortest_path(np.array(episode.start[:2]), targets)) <= 40


def test_a_route_leads_from_its_start_to_what_it_names():
    for episode in route_episodes(3, 0, None):
        [task], plan = episode.tasks, FloorPlan(episode.world)
        [target] = episode.world.targets(task.stages[0])
        assert task.text.endswith(f"{target.kind}.") and "metre" in task.text
        assert task.reference_path[0] == episode.start[:2]
        assert plan.arrived(np.array(task.reference_path[-1:]), [target], episode.radius)[0]
