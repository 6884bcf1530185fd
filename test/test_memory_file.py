"""The memory file: its versions, its limits, and what can befall it."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event
from worlds import ROOT, flat
from writer import service

from evolife.errors import Failure, InputError
from evolife.geometry import Pose
from evolife.memory.database import Database
from evolife.memory.records import Query
from evolife.memory.schema import Row

REVISIONS = sorted(p.name[:4] for p in (ROOT / "evolife/memory/migrations/versions").glob("*.py"))


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_the_schema(tmp_path):
    options = {"include_name": lambda name, *_: "_text" not in (name or "")}
    database = Database(tmp_path / "new" / "m ?%#.db", "edit")
    with closing(database), database.transaction() as session:
        context = MigrationContext.configure(session.connection(), opts=options)
        assert compare_metadata(context, Row.metadata) == []


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_file_of_each_version_opens_whole(wake, tmp_path, revision):
    """Each was left by a robot that went to "my laptop" and then to the plant."""
    old, path = ROOT / f"test/memories/{revision}.db", tmp_path / "memory.db"
    shutil.copy(old, path)
    assert sql(path, "SELECT * FROM alembic_version") == [(revision,)]
    tables = [name for (name,) in sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    kept = {}
    for table in set(tables) & set(Row.metadata.tables):
        columns = ", ".join(column[1] for column in sql(path, f"PRAGMA table_info({table})"))
        kept[f"SELECT {columns} FROM {table}"] = sql(path, f"SELECT {columns} FROM {table}")
    Database(path, "edit").close()
    assert all(sql(path, query) == rows for query, rows in kept.items())

    robot = wake(flat((11.5, 5, 200)), ask_people=False)
    outcome = robot.agent.run("Go to my laptop")
    assert outcome.status == "success" and outcome.decisions <= 4
    found = robot.services.memory.recall(Query("my laptop"))
    assert "Yes, you're there." in [said.answer for said in found.places[0].dialogue]
    assert [thing.label for thing in found.things] == ["laptop"]


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("text", "not an EvoLife memory"),
        ("one byte", "not an EvoLife memory"),
        ("database", "not an EvoLife memory"),
        ("newer", "newer EvoLife"),
        ("cut short", "damaged"),
        ("overwritten", "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(tmp_path, kind, cause):
    path, good = tmp_path / "file", (ROOT / f"test/memories/{REVISIONS[-1]}.db").read_bytes()
    contents = {
        "text": b"My shopping list, which is precious.\n" * 9,
        "one byte": b"x",
        "database": b"",
        "newer": good,
        "cut short": good[: len(good) // 2],
        "overwritten": good[:40960] + b"\xaa" * 8192 + good[49152:],
    }
    path.write_bytes(contents[kind])
    if kind == "database":
        sql(path, "CREATE TABLE recipes (name)")
    elif kind == "newer":
        sql(path, "UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        service(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_second_robot_is_refused_until_the_first_has_stopped(tmp_path):
    (tmp_path / "link.db").symlink_to(path := tmp_path / "memory.db")
    with closing(service(path)) as first:
        with pytest.raises(InputError, match="running robot"):
            service(tmp_path / "link.db")
        first.remember("dock", "", Pose(), [], [], 0)
    service(path).close()
    assert sql(path, "SELECT label FROM places") == [("dock",)]


def test_a_full_disk_fails_the_write_and_keeps_the_rest(tmp_path):
    with closing(service(path := tmp_path / "memory.db")) as memory:
        memory.remember("dock", "", Pose(), [b"small"], [], 0)
        engine = memory._database._engine
        engine.dispose()
        fill = ("connect", lambda connection, _: connection.execute("PRAGMA max_page_count = 1"))
        event.listen(engine, *fill)  # SQLite then acts as it does when the disk has no room
        with pytest.raises(Failure, match="is full"):
            memory.remember("dock", "", Pose(1), [os.urandom(10**6)], [], 0)
        [dock] = memory.recall(Query("dock")).places
        assert (dock.pose, memory.picture(f"P{dock.id}")) == (Pose(), b"small")
        event.remove(engine, *fill)
        engine.dispose()
        memory.remember("kitchen", "", Pose(), [os.urandom(10**6)], [], 0)
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]


def test_a_hundred_kills_lose_nothing_that_was_acknowledged(tmp_path):
    path = tmp_path / "memory.db"
    command = [sys.executable, ROOT / "test/writer.py", path, "100"]
    acknowledged = subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout
    saved = sql(
        path,
        """SELECT 'place:' || label FROM places JOIN views ON place_id = places.id
        UNION SELECT 'fact:' || subject FROM facts JOIN events USING (subject)
        UNION SELECT 'event:' || subject FROM events WHERE kind = 'task'
        UNION SELECT 'scene:' || caption FROM scenes JOIN snapshots USING (id)""",
    )
    assert len(acknowledged.splitlines()) >= 200
    assert set(acknowledged.splitlines()) <= {name for (name,) in saved}
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    for table in ("places", "facts", "events", "scenes"):
        sql(path, f"INSERT INTO {table}_text ({table}_text, rank) VALUES ('integrity-check', 1)")
    halves = "SELECT * FROM scenes WHERE id NOT IN (SELECT id FROM snapshots)"
    assert sql(path, halves) == []


def test_pictures_stay_within_their_budget_and_places_stay(tmp_path):
    with closing(service(path := tmp_path / "memory.db", picture_megabytes=1)) as memory:
        dock = memory.remember("dock", "", Pose(), [os.urandom(50_000)], [], 0)
        scenes = [memory.keep_scene("hall", [], Pose(), os.urandom(50_000)) for _ in range(100)]
        pictured = [bool(memory.picture(f"S{scene.id}")) for scene in scenes]
        assert pictured == sorted(pictured) and 15 <= sum(pictured) <= 19
        assert memory.picture(f"P{dock.id}")
        for number in range(30):
            memory.remember(f"desk {number}", "", Pose(), [os.urandom(50_000)], [], 0)
        assert memory.picture(f"P{dock.id}") == b"" and memory.place(dock.id).label == "dock"
    assert path.stat().st_size < 1.4e6
