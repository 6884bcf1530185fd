"""`evolife memory` and `evolife map`."""

import base64
import json
import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from typer.testing import CliRunner
from worlds import ROOT, flat
from writer import service

from evolife.cli.main import app
from evolife.geometry import Pose
from evolife.memory import database
from evolife.memory.archive import Archive
from evolife.memory.records import Query
from evolife.memory.sites import read_sites

LATEST = max((ROOT / "test/memories").glob("*.db"))


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(LATEST, "memory.db")

    def run(*arguments, status=0, memory="memory.db"):
        done = CliRunner().invoke(app, [*arguments, "--memory", memory], catch_exceptions=False)
        assert done.exit_code == status, done.output
        if status:
            [message] = done.stderr.splitlines()
            return message
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


def found(command, text, *options, **more):
    return [e["what"] for e in command("memory", "search", text, "--json", *options, **more)]


def on_disk(tmp_path):
    return b"".join(file.read_bytes() for file in tmp_path.glob("memory.db*")).lower()


def test_it_lists_and_searches(command):
    [site] = command("memory", "list", "--json")
    assert {"my laptop", "Study", "Room 12"} < {entry["what"] for entry in site["entries"]}
    assert (
        site["counts"]["scenes"] > 5 and site["site"] in command("map", "list", "--json")[0]["name"]
    )
    assert found(command, "LAPTOP", "--store", "objects") == ["laptop, on desk, in Study"]
    assert found(command, "laptop", "--since", "2999-01-01") == []
    assert "on desk" in command("memory", "search", "laptop")


def test_a_renamed_place_keeps_its_name_when_its_sign_is_read_again(command, wake):
    [site] = command("memory", "list", "--json")
    command("memory", "rename", site["site"].upper(), "家")
    command("memory", "rename", "study", "Anna's  Büro", "--site", "家")
    robot = wake(flat((11.5, 5, 200)), ask_people=False)
    assert robot.agent.run("Go to anna's büro").status == "success"
    [site] = command("memory", "list", "--json")
    names = [entry["what"] for entry in site["entries"]]
    assert (site["site"], names.count("Anna's Büro"), names.count("Study")) == ("家", 1, 0)


def test_a_forgotten_place_leaves_no_trace_even_while_a_robot_runs(command, wake, tmp_path):
    robot = wake(flat())
    robot.services.perception.look()
    robot.services.memory.remember("Xylophone nook", "", Pose(), [b"a secret picture"], [], 0)
    assert b"xylophone" in on_disk(tmp_path) and b"a secret picture" in on_disk(tmp_path)
    command("memory", "forget", "--place", "xylophonenook")
    assert b"xylophone" not in on_disk(tmp_path) and b"a secret picture" not in on_disk(tmp_path)
    assert robot.services.memory.recall(Query("xylophone")).places == []
    assert robot.agent.run("Go to the cabinet").status == "success"


def test_a_place_is_forgotten_under_every_name_with_all_that_was_said(command, tmp_path):
    command("memory", "rename", "my laptop", "Zebra")
    command("memory", "rename", "zebra", persian := "گل\u200cفروشی")
    assert found(command, persian)[0] == persian
    command("memory", "forget", "--place", persian)
    for text in ("zebra", persian, "my laptop", "is this your laptop"):
        assert text.encode() not in on_disk(tmp_path)


def test_it_says_so_when_a_reader_keeps_a_forgotten_copy_alive(command, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.1)
    with closing(service(tmp_path / "memory.db")) as memory:
        memory.remember("nook", "", Pose(), [], [], 0)
        with Archive(tmp_path / "memory.db") as reader, reader.sites(None):
            assert "-wal" in command("memory", "forget", "--place", "nook", status=1)


@pytest.mark.parametrize("damage", ["sites SET png = x'00'", "things SET shape = '{'"])
def test_damage_inside_a_value_is_named(command, damage):
    with closing(sqlite3.connect("memory.db")) as file, file:
        file.execute(f"UPDATE {damage}")
    reading = ("map", "list") if "png" in damage else ("memory", "search", "laptop")
    assert "damaged" in command(*reading, status=2)


def test_a_backup_can_be_taken_before_a_migration(command, tmp_path):
    shutil.copy(oldest := ROOT / "test/memories/0001.db", "old.db")
    command("memory", "backup", "copy.db", memory="old.db")
    assert (tmp_path / "old.db").read_bytes() == oldest.read_bytes()
    assert command("memory", "list", "--json", memory="copy.db")


def test_a_site_is_forgotten_only_when_no_robot_may_be_in_it(command, tmp_path):
    [site] = command("memory", "list", "--json")
    with closing(service(tmp_path / "memory.db")):
        assert "running robot" in command("memory", "forget", "--site", site["site"], status=2)
    command("memory", "forget", "--site", site["site"])
    assert command("memory", "list", "--json") == []
    assert b"laptop" not in on_disk(tmp_path) and b"jfif" not in on_disk(tmp_path)


def test_it_forgets_what_is_older_than_a_date(command, wake, tmp_path):
    later = datetime.now() + timedelta(days=9)
    wake(flat((11.3, 4, -75)), at=later.timestamp()).agent.run("This is the sunny corner")
    wake(flat(), memory=str(tmp_path / "other.db"))
    eve = (later - timedelta(days=1)).date().isoformat()
    command("memory", "forget", "--before", eve, "--keep-places")
    assert found(command, "laptop") == ["my laptop", "laptop, in Study"]
    assert found(command, "bed") == []
    command("memory", "forget", "--before", eve)
    assert found(command, "laptop") == [] and b"laptop" not in on_disk(tmp_path)
    assert "sunny corner" in found(command, "sunny") and found(
        command, "plant", "--store", "scenes"
    )


def test_a_backup_of_a_running_robot_holds_all_that_was_acknowledged(command, tmp_path):
    with closing(service(tmp_path / "memory.db")) as memory:
        saved, done = [], threading.Event()

        def write():
            while not done.is_set():
                saved.append(memory.remember(f"desk {len(saved)}", "", Pose(), [], [], 0).label)

        memory.remember("dock", "", Pose(), [], [], 0)
        (writer := threading.Thread(target=write)).start()
        before = ["dock", *saved]
        command("memory", "backup", "copies/backup.db")
        done.set()
        writer.join()
    [copy] = (tmp_path / "copies").iterdir()
    assert copy.stat().st_mode & 0o77 == 0
    assert set(before) <= {place.label for site in read_sites(copy) for place in site.places}
    assert found(command, "my laptop", memory=str(copy))[0] == "my laptop"


def test_the_export_is_json_with_everything(command, tmp_path):
    command("memory", "export", "all.json", "--pictures")
    [site] = json.loads((tmp_path / "all.json").read_text())["sites"]
    [listed] = command("memory", "list", "--json")
    assert {name: len(site[name]) for name in listed["counts"]} == listed["counts"]
    assert base64.b64decode(site["scene_pictures"][0]["jpeg"]).startswith(b"\xff\xd8")
    assert "Yes, you're there." in [said["answer"] for said in site["dialogue"]]
    assert "scene_pictures" not in json.loads(command("memory", "export"))["sites"][0]


def test_a_map_goes_out_and_comes_back(command, tmp_path):
    [site] = command("map", "list", "--json")
    command("map", "export", site["name"], "out/flat.yaml")
    command("map", "import", "out/flat.yaml", "--name", "Büro 2", memory="new.db")
    [again] = command("map", "list", "--json", memory="new.db")
    assert (again["name"], again["square_metres"]) == ("Büro 2", site["square_metres"])
    taken = command("map", "import", "out/flat.yaml", "--name", "BÜRO2", memory="new.db", status=2)
    assert "already a site" in taken


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["memory", "forget"], "Say what to forget"),
        (["memory", "forget", "--place", "attic"], 'Nothing is named "attic"'),
        (["memory", "forget", "--site", ""], "no site named"),
        (["memory", "forget", "--before", "01/02/2026"], "not a date"),
        (["memory", "forget", "--before", "", "--site", "x"], "not a date"),
        (["memory", "forget", "--id", "O999"], "no O999"),
        (["memory", "forget", "--id", "laptop"], "An id is"),
        (["memory", "rename", "study", "room12"], "already a place"),
        (["memory", "rename", "study", "?!"], "needs a word"),
        (["memory", "rename", "study", "'"], "needs a word"),
        (["memory", "forget", "--id", "O1", "--site", "x"], "Leave out --site"),
        (["memory", "backup", "memory.db"], "exists"),
        (["memory", "export", "memory.db"], "exists"),
        (["memory", "search", "x" * 999], "500 characters"),
        (["map", "export", "attic", "a.yaml"], "no site named"),
        (["map", "import", "absent.yaml"], "absent.yaml"),
        (["map", "locate", "absent"], "absent"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(command, tmp_path, arguments, cause):
    assert cause in command(*arguments, status=2)
    assert (tmp_path / "memory.db").read_bytes() == LATEST.read_bytes()


def test_a_missing_memory_is_not_made_by_reading(command, tmp_path):
    assert "no memory file" in command("memory", "list", memory="typo.db", status=2)
    assert not (tmp_path / "typo.db").exists()
    assert "too long" in command("memory", "list", memory="x" * 300, status=2)
