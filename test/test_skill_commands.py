import json

import pytest
from cards import DRIVE, HOP, LOOK, library, searches, write_trace
from commands import assert_one_message, evolife

from evolife.bench.suites.troubles import trials
from evolife.errors import Failure, InputError
from evolife.memory.archive import Archive
from evolife.skills.checking import read_library
from evolife.skills.runs import read_run
from evolife.skills.shelf import Shelf
from evolife.training.examples import read_dataset

EPISODE = {"id": "a", "world": "flat.yaml", "start": [1.5, 2, 0]}
GOOD = library(LOOK).model_dump_json(indent=2)


@pytest.fixture
def skills(folder):
    with Archive(folder / "m.db", "edit", create=True) as archive:
        Shelf(archive.skills).keep(library(LOOK), "The first.")
    tasks = [{"text": "Find the plant", "targets": ["plant"]}]
    (folder / "checks.jsonl").write_text(json.dumps(EPISODE | {"tasks": tasks}))
    return lambda *arguments: evolife("skills", *arguments, "--memory", "m.db", cwd=folder)


def listed(skills):
    found = json.loads(skills("list", "--json").stdout)
    return found["version"], [card["name"] for card in found["cards"]]


def test_a_library_is_imported_compared_rolled_back_and_exported(skills, folder):
    (folder / "new.json").write_text(
        library(LOOK | {"unless": []}, HOP).model_dump_json(), "utf-16"
    )
    assert skills("import", "new.json").returncode == 0
    assert listed(skills) == (2, ["look", "hop"])
    changes = skills("diff").stdout.splitlines()
    assert "-  Hands back if: goal_known" in changes and "+hop: Drive and look." in changes
    assert (
        "navigate_candidate($candidate, $at_most), observe(around)" in skills("show", "hop").stdout
    )
    assert skills("rollback", 1).returncode == skills("export", "out.json").returncode == 0
    assert listed(skills) == (3, ["look"]) and read_library(folder / "out.json") == library(LOOK)
    assert_one_message(skills("export", "out.json"), "exists")
    assert_one_message(skills("rollback", 9), "from 0 to 3")
    exported = json.loads(evolife("memory", "export", "--memory", "m.db", cwd=folder).stdout)
    assert len(json.loads(exported["skills"]["versions"][1]["cards"])["cards"]) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD[:200], "damaged"),
        ("", "damaged"),
        ("[" * 100_000, "damaged"),
        ("{}", "not a skill library"),
        (GOOD.replace('"when"', '"steps"'), "set twice"),
        (GOOD.replace("around", "under"), "calls observe wrongly"),
        (GOOD.replace('"format": 1', '"format": 2'), "newer EvoLife"),
        (GOOD + " " * 10**6, "limit"),
    ],
    ids=range(8),
)
def test_a_damaged_library_file_is_named(tmp_path, content, cause):
    (file := tmp_path / "bad.json").write_text(content)
    with pytest.raises(InputError, match=f"bad.json.*{cause}"):
        read_library(file)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-20],
        lambda text: "",
        lambda text: text + text,
        lambda text: "[1]\n" + text,
        lambda text: text.replace('"facts": []', '"facts": 3'),
        lambda text: text.replace('"driven"', '"drive"'),
        lambda text: "".join(line for n, line in enumerate(text.splitlines(True)) if n != 3),
    ],
)
def test_a_damaged_trace_is_named(tmp_path, damage):
    searches(tmp_path, ["mug"])
    (file := tmp_path / "mug-0/trace.jsonl").write_text(damage(file.read_text()))
    with pytest.raises(InputError, match=r"mug-0.* is damaged"):
        read_run(file)


def test_damaged_files_change_nothing(skills, folder):
    searches(folder / "traces")
    (folder / "traces/desk-1/trace.jsonl").write_bytes(b"\xff\x00 not a trace")
    (folder / "bad.json").write_text(GOOD[:200])
    before = (folder / "m.db").read_bytes()
    assert_one_message(skills("learn", "traces"), "desk-1")
    assert_one_message(skills("import", "bad.json"), "bad.json")
    assert (folder / "m.db").read_bytes() == before


def test_what_is_learned_is_adopted_after_a_paired_run(skills, folder):
    searches(folder / "traces")
    unfinished = folder / "traces/mug-0/trace.jsonl"
    unfinished.write_text("".join(unfinished.read_text().splitlines(True)[:-1]))
    # With one task any change of path would decide, so it is one that needs no search.
    tasks = [{"text": "Find the cabinet", "targets": ["cabinet"]}]
    (folder / "checks.jsonl").write_text(json.dumps(EPISODE | {"tasks": tasks}))
    done = skills("learn", "traces", "--episodes", "checks.jsonl")
    assert "never ran these there: drive-look-around" in done.stdout
    assert "Adopted as version 2" in done.stdout and "mug-0" in done.stderr
    assert listed(skills) == (2, ["look", "drive-look-around"])


def test_a_bad_habit_is_not_adopted(skills, folder):
    pacing = [("step", {"moves": ["back"] * 2}), ("step", {"moves": ["forward"] * 2})]
    for task in ("mug", "desk"):
        write_trace(folder / "traces", task, [(DRIVE["tool"], {"candidate": "C1"}), *pacing] * 4)
    done = skills("learn", "traces", "--episodes", "checks.jsonl")
    assert "Not adopted, since spl went from" in done.stdout and listed(skills) == (1, ["look"])


def test_a_version_that_came_meanwhile_is_not_overwritten(skills, folder):
    with Archive(folder / "m.db", "edit") as archive, pytest.raises(Failure, match="meanwhile"):
        Shelf(archive.skills).keep(library(HOP), "Late.", after=0)


def test_the_troubles_are_seeded_and_varied():
    drawn = trials(12, "a")
    assert repr(drawn[:3]) == repr(trials(3, "a")) != repr(trials(3, "b"))
    assert {one.episode.family for one in drawn} == {"door", "aisle", "moved"}
    assert {bool(one.yesterday) for one in drawn} == {True, False}


def test_the_benchmark_learns_and_compares_task_for_task(tmp_path):
    sizes = ["--tasks", 2, "--rounds", 1, "--practice", 4, "--validation", 2]
    done = evolife("bench", "skills", "--out", ".", *sizes, "--json", cwd=tmp_path)
    without, with_skills = json.loads(done.stdout)
    assert (without["condition"], with_skills["condition"], with_skills["tasks"]) == (
        "without",
        "with",
        2,
    )
    assert without["calls"] == without["decisions"] > with_skills["decisions"]
    assert with_skills["calls"] > with_skills["decisions"]
    cards = read_library(tmp_path / "library.json").cards
    assert [point["cards"] for point in with_skills["rounds"]] == [0, len(cards)]
    assert cards[0].name in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("subject", "kinds"),
    [
        ("skills", {"generate", "edit", "consolidate", "contrast"}),
        ("memory", {"write", "query", "act"}),
    ],
)
def test_a_datasets_own_replies_are_valid(tmp_path, subject, kinds):
    sizes = ["--tasks", 4, "--examples", 3, "--batch", 4]
    done = evolife("skills", "dataset", "--of", subject, "--out", ".", *sizes, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    parts = read_dataset(tmp_path)
    assert {example.kind for part in parts.values() for example in part} == kinds
    for example in parts["unseen"]:
        valid, written = example.judge(example.messages[-1].content)
        assert valid == written > 0 and example.judge("I do not know.") == (0, 1)
