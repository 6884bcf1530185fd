"""`bench speed` and `bench soak`, at their smallest, and the budget for traces."""

import json
import os

from commands import assert_one_message, evolife
from worlds import flat

from evolife.agent.trace import read_decisions
from evolife.agent.trace_budget import TraceBudget
from evolife.bench.suites.months import visits


def test_speed_times_each_row_beside_a_baseline_that_agrees(tmp_path):
    sizes = "--scenes", 200, "--repeats", 2
    done = evolife("bench", "speed", "--out", "out", *sizes, "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rows = {row["name"]: row for row in json.loads((tmp_path / "out/summary.json").read_text())}
    assert list(rows) == ["locate", "route", "recall", "recall-10x", "decision", "decision-10x"]
    assert all(row["ours_ms"] > 0 and row["baseline_ms"] > 0 for row in rows.values())
    assert rows["locate"]["ours_right"] == rows["locate"]["baseline_right"] == 1
    assert rows["route"]["ours_metres"] <= rows["route"]["baseline_metres"]
    areas = rows["decision-10x"]
    assert round(areas["square_metres"] / areas["baseline_square_metres"], 1) == 10


def test_the_buildings_of_a_soak_are_seeded_and_change_every_night():
    drawn, again = (list(visits(days=3, tasks=20, seed=4)) for _ in range(2))
    assert drawn == again and sum(len(visit.tasks) for visit in drawn) == 20
    for one, next_day in zip(drawn, drawn[3:], strict=False):
        assert [room.box for room in one.world.rooms] == [room.box for room in next_day.world.rooms]
        assert one.world.objects != next_day.world.objects
        assert sum(door.shut for room in next_day.world.rooms for door in room.doors) == 1


def test_a_soak_keeps_each_building_as_one_site(tmp_path):
    arguments = "bench", "soak", "--out", "out", "--days", 1, "--tasks", 3, "--json"
    done = evolife(*arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [day] = json.loads(done.stdout)
    assert (day["tasks"], day["sr"], day["sites"]) == (3, 100, 3)
    assert day["memory_mb"] > 0 and day["traces_mb"] > 0 and day["process_mb"] > 0
    assert_one_message(evolife(*arguments, cwd=tmp_path), "not empty")


def test_old_pictures_go_first_then_old_traces_and_never_other_files(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/V1.jpg").write_bytes(os.urandom(50_000))
    budget, folders = TraceBudget(tmp_path, 10_000), []

    def add():
        folders.append(folder := tmp_path / f"20270101-0000{len(folders):02}-x")
        folder.mkdir()
        (folder / "trace.jsonl").write_bytes(b"." * 1000)
        (folder / "V1.jpg").write_bytes(b"." * 2000)
        budget.spend(folder)
        assert sum(file.stat().st_size for file in tmp_path.glob("2*/*")) <= 10_000

    for _ in range(5):
        add()
    assert [len(list(folder.iterdir())) for folder in folders] == [1, 1, 1, 2, 2]
    for _ in range(10):
        add()
    assert not folders[0].exists() and folders[-5].exists() and (folders[-1] / "V1.jpg").exists()
    assert (tmp_path / "notes/V1.jpg").exists()


def test_a_robot_keeps_its_traces_within_the_budget(wake, tmp_path):
    robot = wake(flat(), trace_megabytes=0)
    outcomes = [robot.agent.run(text) for text in ("This is the den", "Go to the cabinet")]
    [kept] = (tmp_path / "traces").iterdir()
    assert str(kept) == outcomes[-1].trace and read_decisions(kept)[-1]["tool"] == "stop"
