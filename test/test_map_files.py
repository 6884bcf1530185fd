import json
import subprocess
import sys

import numpy as np
import pytest
import yaml
from PIL import Image
from worlds import shared

from evolife.errors import InputError
from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.mapping.ros_map import read_map, write_map

TEXT = """image: map.png
resolution: 0.05
origin: [1, 2, 0]
occupied_thresh: 0.65
free_thresh: 0.196
"""
GREYS = np.array([[0, 205, 254], [254, 254, 0]], np.uint8)
CELLS = [[FREE, FREE, OCCUPIED], [OCCUPIED, UNKNOWN, FREE]]
GRID = Grid(np.array(CELLS, np.int8), 0.05, Pose(1, 2))


def saved(folder, text=TEXT, image=None):
    (image or Image.fromarray(GREYS)).save(folder / "map.png")
    (folder / "map.yaml").write_bytes(text.encode())
    return folder / "map.yaml"


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("0]", "nan]"),
        TEXT.replace("0]", "-nan]"),
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("map.png", r"C:\maps\map.png"),
        TEXT.replace("0.05", "5e-2") + "mode: Trinary\nnegate: false\n",
        TEXT.replace("0.196", "0.25"),
    ],
)
def test_a_map_is_read_as_people_save_it(tmp_path, text):
    grid = read_map(saved(tmp_path, text))
    assert (grid.cells.tolist(), grid.resolution, grid.origin) == (CELLS, 0.05, Pose(1, 2))


@pytest.mark.parametrize(
    ("image", "keys"),
    [
        *((Image.fromarray(GREYS).convert(mode), "") for mode in ("P", "LA", "RGB", "RGBA")),
        (Image.fromarray(GREYS.astype(np.uint16) * 257), ""),
        (Image.fromarray(255 - GREYS), "negate: true"),
        (Image.fromarray(np.array([[100, 255, 0], [0, 0, 100]], np.uint8)), "mode: raw"),
    ],
)
def test_every_kind_of_image_gives_the_same_cells(tmp_path, image, keys):
    assert read_map(saved(tmp_path, TEXT + keys, image)).cells.tolist() == CELLS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("map.png", "gone.png"), "gone.png, which is missing"),
        (TEXT.replace("map.png", "map.yaml"), "not an image"),
        (TEXT.replace("resolution: 0.05\n", ""), "resolution"),
        (TEXT.replace("0.05", "1e300"), "resolution"),
        (TEXT.replace("0]", "inf]"), "origin"),
        (TEXT.replace("0.65", "65"), "occupied_thresh"),
        (TEXT.replace("free_thresh: 0.196\n", ""), "free_thresh"),
    ],
)
def test_a_bad_map_names_its_fault(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_map(saved(tmp_path, text))


@pytest.mark.parametrize("size", ["8000 7000", "10000 10000", "90000 90000", "40000 10"])
def test_a_vast_image_is_refused_by_its_header(tmp_path, size):
    (tmp_path / "vast.pgm").write_text(f"P5 {size} 255 ")
    with pytest.raises(InputError, match="over the limit"):
        read_map(saved(tmp_path, TEXT.replace("map.png", "vast.pgm")))


def test_a_written_map_has_every_key_that_nav2_needs_and_reads_back(tmp_path):
    write_map(GRID, path := tmp_path / "Büro #2.yaml")
    assert yaml.safe_load(path.read_bytes()) == {
        "image": "Büro #2.pgm",
        "mode": "trinary",
        "resolution": 0.05,
        "origin": [1, 2, 0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    assert read_map(path).cells.tolist() == CELLS
    assert len(list(tmp_path.iterdir())) == 2


def test_a_turned_map_is_written_upright_and_loses_no_obstacle(tmp_path):
    grid = Grid(np.full((60, 80), FREE, np.int8), 0.05, Pose(3, -1, 0.8))
    grid.cells[::7, ::5] = OCCUPIED
    write_map(grid, tmp_path / "map.yaml")
    back = read_map(tmp_path / "map.yaml")
    assert back.origin.yaw == 0
    assert (back.at(grid.centres(*np.nonzero(grid.cells == OCCUPIED))) == OCCUPIED).all()
    assert (back.cells == FREE).sum() == pytest.approx((grid.cells == FREE).sum(), rel=0.03)


@pytest.mark.parametrize("theirs", ["map.yaml", "map.pgm"])
def test_an_export_replaces_only_an_earlier_export(tmp_path, theirs):
    (tmp_path / theirs).write_text("The only copy.")
    with pytest.raises(InputError, match=theirs):
        write_map(GRID, tmp_path / "map.yaml")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["The only copy."]
    for grid in (GRID.moved(Pose(5)), GRID):
        write_map(grid, tmp_path / "ours.yaml")
    assert read_map(tmp_path / "ours.yaml").origin == GRID.origin


@pytest.mark.parametrize("name", ["map.pgm", "map", "folder.yaml"])
def test_a_path_that_cannot_be_written_leaves_nothing(tmp_path, name):
    (tmp_path / "folder.yaml").mkdir()
    with pytest.raises(InputError, match=name):
        write_map(GRID, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["folder.yaml"]


def test_public_maps_survive_a_round_trip(tmp_path):
    sources = [path for path in shared("maps").rglob("*.yaml") if "resolution" in path.read_text()]
    assert sources
    for source in sources:
        write_map(read_map(source), tmp_path / "map.yaml")
        command = [
            sys.executable,
            "-B",
            shared("../referee/maps.py"),
            source,
            tmp_path / "map.yaml",
        ]
        assert min(json.loads(subprocess.check_output(command)).values()) >= 0.99, source
