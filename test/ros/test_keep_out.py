"""Our keep-out filters beside the owner's, over DDS."""

import math

import numpy as np
import pytest
import yaml
from commands import evolife
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from tf2_msgs.msg import TFMessage
from worlds import ROOT, world_of

from evolife.config import configure
from evolife.geometry import Pose
from evolife.mapping.grid import OCCUPIED, UNKNOWN, Grid
from evolife_ros import interfaces
from evolife_ros.calls import wait_until
from evolife_ros.clients import remote
from evolife_ros.convert import grid_message, grid_of, stamp_at, stamped
from evolife_ros.node import LATCHED
from standalone.launcher import launch

HALL = "{start: {at: [0, 0]}, rooms: [{name: Hall, box: [-6, -2, 6, 3]}]}"
RADIUS = 0.3


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keep_out")
    settings = {"meaning_model": "", "memory": str(folder / "memory.db"), "robot.radius": RADIUS}
    names = ["sim", "memory", "waypoints"]
    with launch(world_of(HALL), configure(settings), folder, 1, names=names) as running:
        yield running


def room_to_move(running):
    return remote(running.node, "waypoints", interfaces.WAYPOINTS).room_to_move


def serve(node, topic, grid, frame="map"):
    publisher, message = node.create_publisher(OccupancyGrid, topic, LATCHED), grid_message(grid)
    message.header.frame_id = frame
    publisher.publish(message)
    return publisher


def announce(node, topic, mask_topic, kind=0):
    info = CostmapFilterInfo(type=kind, filter_mask_topic=mask_topic, multiplier=1.0)
    node.create_publisher(CostmapFilterInfo, topic, LATCHED).publish(info)


def filter_of(node, costmap):
    """The masks that reach the KeepoutFilter of a costmap in config/nav2.yaml."""
    settings = yaml.safe_load((ROOT / "config/nav2.yaml").read_text())
    settings = settings[f"/**/{costmap}"]["ros__parameters"]
    infos, masks = [], []
    topic = settings[settings["filters"][0]]["filter_info_topic"]
    node.create_subscription(CostmapFilterInfo, topic, infos.append, LATCHED)
    [info] = wait_until(lambda: infos, "the filter's info")
    assert (info.type, info.base, info.multiplier) == (0, 0, 1)
    node.create_subscription(OccupancyGrid, info.filter_mask_topic, masks.append, LATCHED)
    return masks


def test_the_doctor_names_the_filter_that_nav2_lacks(running, tmp_path):
    def verdict():
        env = {"ROS_DOMAIN_ID": str(running.domain), "HOME": str(tmp_path)}
        memory = f"/**: {{ros__parameters: {{memory: '{running.folder}/memory.db'}}}}"
        (tmp_path / "robot.yaml").write_text(memory)
        done = evolife("doctor", "--use-sim-time", "--params", "robot.yaml", cwd=tmp_path, env=env)
        return next(line for line in done.stdout.splitlines() if "Keep-out" in line)

    memory = remote(running.node, "memory", interfaces.MEMORY)
    memory.keep_out("far", np.array([[5, 2], [6, 2], [6, 3]], float))
    line = verdict()
    assert line.startswith("FAIL") and "/memory/keep_out_info" in line
    filter_of(running.node, "global_costmap")
    assert verdict().startswith("ok")
    memory.keep_out("far", np.zeros((0, 2)))


def test_a_zone_has_the_radius_once_for_nav2_and_once_for_routes(running):
    memory, room = remote(running.node, "memory", interfaces.MEMORY), room_to_move(running)
    grown, drawn = (filter_of(running.node, f"{name}_costmap") for name in ("global", "local"))
    memory.keep_out("wet", np.array([[2, -1], [3, -1], [3, 1], [2, 1]], float))
    wait_until(lambda: all(m and OCCUPIED in m[-1].data for m in (grown, drawn)), "the masks")
    spots = np.array([[2.5, 0], [2 - RADIUS + 0.03, 0], [2 - RADIUS - 0.13, 0]])
    assert grid_of(grown[-1]).at(spots).tolist() == [OCCUPIED, OCCUPIED, UNKNOWN]
    assert (grid_of(drawn[-1]).at(spots) == OCCUPIED).tolist() == [True, False, False]
    wait_until(lambda: room(4.0) < 4, "the routes to hear")
    assert room(4.0) == pytest.approx(2 - RADIUS, abs=0.12)
    for topic in ("/keepout_filter_mask", "/keepout_costmap_filter_info"):
        assert not running.node.count_publishers(topic)
    memory.keep_out("wet", np.zeros((0, 2)))
    wait_until(lambda: room(4.0) == 4, "the zone to be lifted")


def test_routes_obey_the_owners_masks_and_no_other(running):
    node, room = running.node, room_to_move(running)
    everywhere = Grid(np.full((20, 20), OCCUPIED, np.int8), 1.0, Pose(-10, -10))
    serve(node, "speed_mask", everywhere)
    announce(node, "speed_info", "/speed_mask", kind=1)
    serve(node, "/other/mask", everywhere)
    announce(node, "/other/costmap_filter_info", "/other/mask")

    # Under the usual name, with no info: a lane that only costs, and beyond it a zone.
    cells = np.tile(np.array([50, 50, OCCUPIED], np.int8), (4, 1))
    serve(node, "keepout_filter_mask", Grid(cells, 0.5, Pose(2, -1)))
    # Found by its info: a line 1 cm wide, at x = -2 of the map, in a frame that is turned.
    line = np.zeros((100, 200), np.int8)
    line[50] = OCCUPIED
    serve(node, "stairs", Grid(line, 0.01, Pose(-1, 2.5)), "plan")
    announce(node, "costmap_filter_info", "/stairs")
    mount = stamped("map", "plan", Pose(1, 0, math.pi / 2).matrix, stamp_at(0))
    node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=[mount]))

    wait_until(lambda: room(4.0) < 4 and room(-4.0) > -4, "the routes to hear")
    assert room(4.0) == pytest.approx(3 - RADIUS, abs=0.1)
    assert room(-4.0) == pytest.approx(-2 + RADIUS, abs=0.1)
