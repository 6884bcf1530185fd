"""`bench memory`, at its smallest."""

import json
import sqlite3
from contextlib import closing

from commands import evolife

from evolife.bench.living import without
from evolife.bench.suites.lives import FAMILIES, lives


def test_lives_are_seeded_and_keep_each_question_away_from_its_clue():
    drawn = lives(7, seed=3)
    questions = [question for life in drawn for question in life.questions]
    assert sorted(question.family for question in questions) == sorted(FAMILIES * 7)
    starts = [[q.start for q in lives(1, seed)[0].questions] for seed in (3, 3, 4)]
    assert starts[0] == starts[1] != starts[2]
    for life in drawn:
        assert all(task.text.startswith("Go to") for task in life.days[-1].tasks[-3:])
        for question in life.questions:
            [[kind]] = question.tasks[0].stages
            spots = [[thing.at for thing in day.world.named(kind)] for day in life.days]
            if question.family == "generalisation":
                assert spots == [[], [], []]
            if question.family == "dynamic":
                assert spots[0] != spots[1] != spots[2]


def test_memory_succeeds_where_blind_search_drives_too_far(tmp_path):
    arguments = "bench", "memory", "--out", "out", "--tasks", 1, "--no-ablations", "--json"
    done = evolife(*arguments, "--max-decisions", 25, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    rates = {(row["family"], row["condition"]): row["sr"] for row in json.loads(done.stdout)}
    assert [rates[family, "full"] for family in FAMILIES] == [100] * 4
    assert sum(rates[family, "none"] for family in FAMILIES) <= 200

    [lived] = (tmp_path / "out/memories").iterdir()
    tables = {"no-scene": "scenes", "no-spatial": "things", "no-event": "events"}
    for condition, erased in tables.items():
        (file := tmp_path / f"{condition}.db").write_bytes(without(condition, lived.read_bytes()))
        with closing(sqlite3.connect(file)) as memory:
            rows = {t: memory.execute(f"SELECT 1 FROM {t}").fetchone() for t in tables.values()}
        assert [table for table, row in rows.items() if not row] == [erased]
