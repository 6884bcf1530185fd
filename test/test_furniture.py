import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from worlds import flat, furniture

from evolife.errors import InputError
from evolife.sim.catalogue import INDEX, Catalogue
from evolife.sim.simulator import Simulator

SIZE = "width#1=120\r\ndepth#1=60\r\nheight#1=130\r\n"
WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
ENTRY = "name#1 = Cabinet\r\ntags#1=\r\nmodel#1=/a/a.obj\r\n" + SIZE


def library(folder, entry=ENTRY, mesh=WEDGE):
    with zipfile.ZipFile(folder / "Mine.SH3F", "w") as archive:
        archive.writestr(INDEX, entry.replace("Cabinet", "Drawers cabinet"))
        archive.writestr("a/a.obj", mesh)
    return str(folder)


def sensed(folder):
    with closing(Simulator(flat((2.6, 2, -20)), furniture=folder)) as simulator:
        [mask] = [one.mask for one in simulator.labels() if one.label == "cabinet"]
        return simulator.frame(), mask, simulator.ranges()


def test_furniture_fills_its_box_and_changes_only_what_the_camera_sees():
    (plain, box, ranges), (dressed, mask, same_ranges) = sensed(""), sensed(furniture())
    assert np.array_equal(ranges, same_ranges)
    assert 0.8 < (mask & box).sum() / box.sum() <= 1 and (mask & ~box).sum() < 0.01 * box.sum()
    assert len(np.unique(dressed.rgb[mask], axis=0)) > 3 * len(np.unique(plain.rgb[box], axis=0))


def test_a_users_own_library_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert 0.2 < sensed(library(tmp_path))[1].sum() / sensed("")[1].sum() < 0.7


def test_names_find_the_right_models():
    models = Catalogue(Path(furniture())).models
    assert models("arm chair") == models("Armchairs") != models("chair")
    assert models("blue mug") == models("mug") != [] and models("person")
    assert models("dog bed") == models("cart") == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"entry": ENTRY.replace("120", "wide")}, "not a furniture library"),
        ({"entry": ENTRY.replace("a.obj", "b.obj")}, "Cannot read a/b.obj"),
        ({"mesh": "nonsense"}, "Cannot read a/a.obj"),
    ],
)
def test_a_damaged_library_is_named(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        sensed(library(tmp_path, **change))
