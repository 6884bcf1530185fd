import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from worlds import flat, world_of

from evolife.errors import Failure, InputError
from evolife.memory.database import open_database
from evolife.memory.schema import Row
from evolife.memory.sites import read_sites

ELSEWHERE = """
start: {at: [2, 2]}
rooms: [{name: Hall, box: [0, 0, 8, 9]}, {name: Den, box: [5, 5, 8, 9], doors: [{at: [6, 5]}]}]
objects: [{kind: sofa, at: [1, 7], size: [1, 2, 0.8]}]
"""


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_the_migrations_build_the_schema(tmp_path):
    engine = open_database(tmp_path / "new" / "m ?%#.db")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
    engine.dispose()


@pytest.mark.parametrize("kind", ["text", "one byte", "database", "newer"])
def test_a_file_that_is_not_our_memory_is_refused_untouched(tmp_path, kind):
    path = tmp_path / "file"
    if kind == "database":
        sql(path, "CREATE TABLE recipes (name)")
    elif kind == "newer":
        open_database(path)
        sql(path, "UPDATE alembic_version SET version_num = '9999'")
    else:
        path.write_text("x" if kind == "one byte" else "My shopping list, which is precious.\n" * 9)
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer" if kind == "newer" else "not an EvoLife memory"):
        open_database(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_tomorrow_it_recognises_the_site_and_goes_straight_there(wake, tmp_path):
    wake(flat()).agent.run("Go to the plant")
    wake(world_of(ELSEWHERE)).agent.run("Go to the sofa")

    robot = wake(flat((11.5, 5, 200)))
    outcome = robot.agent.run("Go to the study")
    assert (outcome.status, outcome.questions, outcome.decisions) == ("success", 0, 3)
    assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Study"
    today, other = read_sites(tmp_path / "memory.db")
    assert sorted(place.label for place in today.places) == ["Room 12", "Study", "start"]
    assert [thing.label for thing in other.things] == ["sofa"]


def test_old_places_are_not_used_in_another_building(wake):
    robot = wake(flat())
    robot.agent.run("Go to the plant")
    [study] = robot.services.memory.recall("study", 0).places

    robot = wake(world_of(ELSEWHERE))
    robot.agent.run("Go to the sofa")
    found = robot.services.memory.recall("study", 0)
    assert (found.places, found.recognised, found.elsewhere) == ([], False, True)
    with pytest.raises(Failure, match="no place"):
        robot.services.memory.place(study.id)


def test_what_was_saved_before_the_match_is_merged_in(wake, tmp_path):
    world = flat((3, 5.8, 0))
    world.rooms[2].doors[0].shut = True
    wake(world).agent.run("Go to the plant")

    robot = wake(flat((8.5, 1, 0)))  # in the room that was shut
    memory = robot.services.memory
    view = robot.services.perception.look()
    assert not memory.recall("", 0).recognised
    corner = memory.remember("corner", "", view.frame.pose, [b"view"], [], 0)
    assert robot.agent.run("Go to the bench").questions == 0
    assert memory.place(corner.id).pose.distance_to([0, 0]) < 0.1
    assert memory.picture(corner.id) == b"view"

    [site] = read_sites(tmp_path / "memory.db")
    [saved] = [place for place in site.places if place.label == "corner"]
    assert saved.pose.xy == pytest.approx((8.5 - 3, 1 - 5.8), abs=0.1)


def test_an_object_that_moved_overnight_is_checked_and_found_again(wake):
    robot = wake(flat())
    robot.agent.run("Go to the laptop")
    robot.agent.run("Go to the plant")

    robot = wake(flat((6, 6, 0), laptop={"at": [6.8, 1.6], "base": 0.55}))
    assert robot.agent.run("Go to the laptop").status == "success"
    assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Room 12"
    assert len(robot.services.memory.recall("laptop", 0).things) == 1
