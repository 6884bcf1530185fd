"""Locating from bags that are written here, of a drive through a small floor."""

import json
import math
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import shapely
from commands import evolife
from recording import header, message, odometry, tf, write
from rosbags.rosbag2 import StoragePlugin
from scipy.spatial.transform import Rotation
from worlds import shared

from evolife.errors import InputError
from evolife.geometry import Pose, densify, wrap
from evolife.mapping.bags import locate_bag, read_scans
from evolife.mapping.grid import FREE, OCCUPIED, Grid
from evolife.mapping.matching import Matcher
from evolife.mapping.ros_map import read_map, write_map

OUTLINE = np.array(
    [(0, 0), (7, 0), (7, 2), (11, 1), (11, 7), (8, 7), (8, 5.5), (4, 5.5), (4, 8), (0, 6), (0, 0)]
)
ANGLES = np.radians(np.arange(-120, 120))
DRIVE = [Pose(2 + 0.12 * n, 3 + 0.3 * math.sin(n / 6), 0.04 * n - 0.5) for n in range(30)]
STRAIGHT = [("base_link", "laser", (0, 0, 0), (0, 0, 0))]
UPSIDE_DOWN = [
    ("/base_link", "/mast", (0.3, -0.2, 0.4), (0, 0, 50)),
    ("mast", "laser", (0.2, 0.1, 0), (180, 0, 20)),
]


@pytest.fixture(scope="module")
def maps():
    grid = Grid.around(OUTLINE, 1.0)
    centres = grid.centres(*np.indices(grid.cells.shape))
    grid.cells[shapely.contains_xy(shapely.Polygon(OUTLINE), centres[..., 0], centres[..., 1])] = (
        FREE
    )
    grid.cells[grid.index(densify(OUTLINE, 0.02))] = OCCUPIED
    return {7: Matcher(grid)}


def laser(time, ranges, frame="laser"):
    limits = ANGLES[0], ANGLES[-1], ANGLES[1] - ANGLES[0], 0, 0, 0.05, 20
    arrays = np.asarray(ranges, "f4"), np.zeros(0, "f4")
    return message("sensor_msgs/LaserScan", header(time, frame), *limits, *arrays)


def ranges_at(pose, mount):
    lidar = pose.matrix
    for *_, shift, degrees in mount:
        link = np.eye(4)
        link[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
        link[:3, 3] = shift
        lidar = lidar @ link
    ends = lidar[:2, 3] + 30 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]) @ lidar[:2, :2].T
    beams = shapely.linestrings([(lidar[:2, 3], end) for end in ends])
    crossings = shapely.intersection(beams, shapely.LineString(OUTLINE))
    return shapely.distance(crossings, shapely.Point(lidar[:2, 3]))


def recording(poses=DRIVE, mount=STRAIGHT, topic="/scan", start=100):
    """With bad readings, and odometry that turns two degrees too far at every step."""
    rng, drifted = np.random.default_rng(0), Pose(40, -7, 2)
    records = [("/tf_static", 1, tf(1, *link)) for link in mount]
    for n, (before, pose) in enumerate(zip([poses[0], *poses], poses, strict=False)):
        if pose != before:
            drifted = drifted @ before.inverse() @ pose @ Pose(0.02, 0, math.radians(2))
        ranges = ranges_at(pose, mount) + rng.normal(0, 0.01, len(ANGLES))
        ranges[rng.integers(len(ranges), size=8)] = [np.nan, np.inf, -np.inf, 0] * 2
        time = start + n / 5
        records += [("/tf", time, odometry(time, drifted)), (topic, time, laser(time, ranges))]
    return records


def assert_at(found, truth):
    key, pose = found
    assert key == 7
    assert pose.distance_to(truth.xy) < 0.08
    assert abs(wrap(pose.yaw - truth.yaw)) < math.radians(1)


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_a_drive_is_located_from_the_folder_or_the_bare_file(tmp_path, maps, storage):
    bag = write(tmp_path / "bag", recording(), storage)
    assert_at(locate_bag(bag, maps), DRIVE[-1])
    assert_at(locate_bag(next(bag.glob("bag*")), maps), DRIVE[-1])


def test_the_command_gives_a_line_for_each_bag(tmp_path, maps):
    write_map(maps[7].grid, tmp_path / "hall.yaml")
    write(tmp_path / "known", recording())
    write(tmp_path / "blind", [("/scan", 1, laser(1, ANGLES * 0, "base_link"))])
    evolife("map", "import", "hall.yaml", "--memory", "m.db", cwd=tmp_path)
    done = evolife("map", "locate", "known", "blind", "--memory", "m.db", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    known, blind = map(json.loads, done.stdout.splitlines())
    assert (known.pop("bag"), known.pop("map")) == ("known", "hall")
    assert_at((7, Pose(**known)), DRIVE[-1])
    assert blind == {"bag": "blind", "map": None, "x": None, "y": None, "yaw": None}


def test_a_bag_needs_no_type_definitions(tmp_path, maps):
    file = next(write(tmp_path / "bag", recording(), StoragePlugin.SQLITE3).glob("*.db3"))
    with closing(sqlite3.connect(file)) as database:  # as Foxy wrote them
        database.executescript(
            "DROP TABLE message_definitions; DROP TABLE schema; DROP TABLE metadata;"
            "ALTER TABLE topics DROP COLUMN type_description_hash;"
        )
    assert_at(locate_bag(file, maps), DRIVE[-1])


def test_the_lidar_may_be_mounted_anyhow_on_any_topic(tmp_path, maps):
    bag = write(tmp_path / "bag", recording(mount=UPSIDE_DOWN, topic="/front/lidar"))
    assert_at(locate_bag(bag, maps), DRIVE[-1])
    assert_at(locate_bag(bag, maps, "mast"), DRIVE[-1] @ Pose(0.3, -0.2, math.radians(50)))


def test_the_topic_named_scan_is_preferred(tmp_path, maps):
    other = [("/a", 100 + n, laser(100 + n, np.ones(len(ANGLES)))) for n in range(40)]
    assert_at(locate_bag(write(tmp_path / "bag", recording() + other), maps), DRIVE[-1])


def test_a_robot_that_stands_still_is_located(tmp_path, maps):
    assert_at(locate_bag(write(tmp_path / "bag", recording(DRIVE[:1] * 5)), maps), DRIVE[0])


def test_a_bag_with_no_odometry_is_located(tmp_path, maps):
    records = [record for record in recording() if record[0] != "/tf"]
    assert_at(locate_bag(write(tmp_path / "bag", records), maps), DRIVE[-1])


def test_odometry_is_interpolated_and_the_jumps_of_a_localiser_are_ignored(tmp_path):
    records = [
        ("/tf_static", 1, tf(1, *STRAIGHT[0])),
        *(("/tf", t, tf(t, "map", "odom", (9 * t, 0, 0), (0, 0, 0))) for t in (1, 2)),
        ("/tf", 1, odometry(1, Pose(0, 0, 3))),
        ("/tf", 2, odometry(2, Pose(4, 8, 3.4))),
        ("/scan", 2, laser(1.25, np.ones(len(ANGLES)))),
    ]
    ((pose, _),) = read_scans(write(tmp_path / "bag", records), "base_link")
    assert (pose.x, pose.y, pose.yaw) == pytest.approx((1, 2, 3.1))


def test_only_the_end_of_a_long_bag_is_used(tmp_path, maps):
    bag = write(tmp_path / "bag", recording(DRIVE[::-1]) + recording(start=5000))
    assert len(list(read_scans(bag, "base_link"))) == len(DRIVE)
    assert_at(locate_bag(bag, maps), DRIVE[-1])


@pytest.mark.parametrize("ranges", [[], [np.nan] * 240, [np.inf] * 240, [3.0] * 240])
def test_scans_that_show_nothing_known_are_refused(tmp_path, maps, ranges):
    records = [("/scan", time, laser(time, ranges, "base_link")) for time in (1, 2)]
    assert locate_bag(write(tmp_path / "bag", records), maps) is None


@pytest.mark.parametrize(
    ("dropped", "cause"),
    [("/scan", "no sensor_msgs/LaserScan"), ("/tf_static", "'laser' to base_link.*odom")],
)
def test_what_a_bag_lacks_is_named(tmp_path, maps, dropped, cause):
    records = [record for record in recording(DRIVE[:2]) if record[0] != dropped]
    with pytest.raises(InputError, match=cause):
        locate_bag(write(tmp_path / "bag", records), maps)


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_a_missing_or_damaged_bag_is_bad_input(tmp_path, maps, storage):
    with pytest.raises(InputError, match="does not exist"):
        locate_bag(tmp_path / "bag", maps)
    bag = write(tmp_path / "bag", recording(DRIVE[:2]), storage)
    with pytest.raises(InputError, match="not a ROS 2 bag"):
        locate_bag(tmp_path, maps)
    file = next(bag.glob("bag*"))
    file.write_bytes(file.read_bytes()[:2000])
    with pytest.raises(InputError, match="cannot be read"):
        locate_bag(bag, maps)


def test_real_drives_are_located_in_their_own_building_and_in_no_other(tmp_path):
    script, maps = shared("../referee/wakeups.py"), {}
    for key, name in enumerate(["intel", "fr079"]):
        arguments = [script, shared(f"laser/{name}.clf.bz2"), tmp_path / str(key), "--count", "8"]
        subprocess.run([sys.executable, "-B", *arguments], check=True)
        maps[key] = Matcher(read_map(tmp_path / str(key) / "map.yaml"))
    right = 0
    for key in maps:
        folder = tmp_path / str(key)
        for bag, (x, y, yaw) in json.loads((folder / "truth.json").read_text()).items():
            assert locate_bag(folder / bag, {1 - key: maps[1 - key]}) is None
            if found := locate_bag(folder / bag, maps):
                assert found[0] == key
                assert found[1].distance_to(np.array([x, y])) < 0.3
                assert abs(wrap(found[1].yaw - yaw)) < math.radians(5)
                right += 1
    assert right >= 15
