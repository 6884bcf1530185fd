"""Scenes, spatial memory and events, through the tools and the built-in planner."""

import json
from pathlib import Path

import numpy as np
import pytest
from worlds import Says, flat, world_of

from evolife.agent.planners.statements import split
from evolife.agent.recalling import BUDGET
from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory.records import Event, Fact, Query
from evolife.waypoints.goals import Goal

MONDAY, HOUR, DAY = 1.8e9, 3600, 86400
ON_THE_BED = {"at": [6.8, 1.6], "base": 0.55}
RING = """
start: {at: [12, 1]}
rooms:
  - {name: Corridor, box: [0, 0, 24, 8]}
  - {name: West, box: [2, 2, 10, 6]}
  - {name: Lab, sign: Lab, box: [10, 2, 14, 6], doors: [{at: [12, 2]}, {at: [11.2, 6]}]}
  - {name: East, box: [14, 2, 24, 6]}
objects:
  - {kind: safe, at: [13.5, 4], size: [0.6, 0.6, 1]}
  - {kind: plant, at: [0.4, 7.5], size: [0.5, 0.5, 1.2]}
  - {kind: bin, at: [7, 0.3], size: [0.4, 0.4, 0.7]}
"""


def calls(outcome):
    records = map(json.loads, Path(outcome.trace, "trace.jsonl").read_text().splitlines())
    return [record for record in records if record["kind"] == "decision"][1:]


def tools(outcome):
    return [call["tool"] for call in calls(outcome)]


def learn_the_flat(wake):
    robot = wake(flat(), at=MONDAY)
    for task in ("Go to the laptop", "Go to the bench", "Go to the bed", "Go to the plant"):
        assert robot.agent.run(task).status == "success"


@pytest.fixture
def robot(after, wake):
    """Later on the day when it learned the flat."""
    after(learn_the_flat)
    (robot := wake(flat((11.5, 5, 200)), at=MONDAY + HOUR / 2)).services.perception.look()
    return robot


def recall(robot, text="", **filters):
    return robot.services.memory.recall(Query(text, **filters))


def test_a_near_duplicate_view_is_dropped_unless_it_shows_something_new(wake, robot):
    def scenes(world, at):
        robot = wake(world, at=at)
        for _ in range(3):
            robot.services.perception.look()
        return recall(robot, store="scenes").scenes

    first = recall(robot, "cabinet", store="scenes").scenes[-1]
    assert "cabinet" in first.objects and first.where == "in Study"
    assert robot.services.memory.picture(f"S{first.id}").startswith(b"\xff\xd8")
    start = (11.3, 4, -75)
    before = scenes(flat(start), MONDAY + HOUR)
    assert scenes(flat(start), MONDAY + 2 * HOUR)[0].id == before[0].id
    after = scenes(flat(start, laptop={"at": [11.8, 1.6], "base": 0}), MONDAY + 3 * HOUR)
    assert after[0].id > before[0].id and "laptop" in after[0].caption


def test_a_planner_captions_a_view_and_drives_back_to_it(hands):
    robot = hands(detector="none")
    robot.remember_scene(picture="V1", caption="A tall green cupboard", objects=["cupboard"])
    robot.step(moves=["left"] * 3 + ["forward"] * 5)
    found = robot.recall(query="green cupboards")
    assert found.pictures[0].caption == f"old view saved with S{found.recalled.scenes[0].id}"
    robot.navigate_scene(scene=f"S{found.recalled.scenes[0].id}")
    assert robot.at.distance_to(robot.woke.xy) < 0.35 and abs(robot.at.yaw) < 0.1


def test_things_are_related_to_their_room_and_to_what_they_lie_on(robot):
    wheres = {thing.label: thing.where for thing in recall(robot).things}
    assert wheres["laptop"] == "on desk, in Study"
    assert (wheres["bed"], wheres["cabinet"], wheres["plant"]) == ("in Room 12", "in Study", "")
    assert [thing.label for thing in recall(robot, room="room12").things] == ["bed"]
    assert recall(robot, "laptop", room="Room 12").things == []
    with pytest.raises(Failure, match="No place"):
        recall(robot, room="attic")


def test_a_thing_is_missing_only_once_its_spot_was_seen_empty(wake, robot):
    robot = wake(flat((6, 6, 0), laptop=None), at=MONDAY + DAY)
    robot.agent.run("Go to the plant")
    assert [thing.where for thing in recall(robot, "laptop").things] == ["on desk, in Study"]

    robot.agent.run("Go to the desk")
    found = recall(robot, "laptop")
    assert found.things == []
    assert (found.events[0].kind, found.events[0].detail) == ("missing", "on desk, in Study")


def test_a_hidden_thing_is_not_missing(wake, robot):
    screen = {"kind": "screen", "at": [1.2, 1.0], "size": [1.8, 0.1, 1.6]}
    robot = wake(flat((6, 6, 0), bench=screen))
    robot.agent.run("Go to the screen")
    assert len(recall(robot, "laptop").things) == 1


def test_the_newest_sighting_wins_over_the_nearest(wake, robot):
    wake(flat((6, 6, 0), laptop=ON_THE_BED), at=MONDAY + HOUR).agent.run("Go to the bed")
    robot = wake(flat((3, 6, 0), laptop=ON_THE_BED), at=MONDAY + 2 * HOUR)
    assert tools(robot.agent.run("Find the laptop")).count("navigate_object") == 1
    assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Room 12"
    new, old = recall(robot, "laptop").things
    assert (new.where, old.where) == ("on bed, in Room 12", "on desk, in Study")
    assert old.certainty < 0.5 < new.certainty


def test_what_is_told_later_wins_until_it_is_seen_otherwise(wake, robot):
    robot.agent.run("The laptop is on the bench.")
    assert robot.agent.run("I moved the laptop to room 12.").driven == 0
    assert [fact.value for fact in recall(robot, "laptop").facts] == ["room 12"]
    assert [e.outcome for e in recall(robot, "laptop").events if e.kind == "told"] == [
        "room 12",
        "bench",
    ]

    robot = wake(flat((3, 6, 0), laptop=ON_THE_BED), at=MONDAY + DAY, ask_people=False)
    outcome = robot.agent.run("Find the laptop")
    assert outcome.status == "success" and outcome.driven < 10
    assert recall(robot, "laptop").facts == []


def test_attributes_stay_when_the_location_changes_and_find_their_object(hands):
    robot = hands()
    cabinet = robot.seen("cabinet")
    robot.remember_fact(subject="cabinet", relation="owner", value="Zoë", object=cabinet)
    robot.remember_fact(subject="cabinet", relation="in", value="study", object=cabinet)
    robot.remember_fact(subject="cabinet", relation="near", value="the wall", object=cabinet)
    assert {f.value for f in robot.recall(query="cabinet").recalled.facts} == {"Zoë", "the wall"}
    assert f"O{robot.recall(query='ZOË').things[0].id}" == cabinet


def test_what_only_shares_a_word_is_not_called_a_match(hands):
    robot = hands(flat(cabinet={"kind": "blue cabinet"}))
    robot.observe()  # since a scene names nothing for one glimpse
    other, same = robot.recall(query="blue briefcase"), robot.recall(query="my cabinet")
    assert "no such" in other.text and "blue cabinet" in other.details and not other.pictures
    assert "blue cabinet" in same.text and same.pictures


def test_a_corrected_label_outlasts_the_detector(hands):
    robot = hands()
    cabinet = robot.seen("cabinet")
    robot.correct_memory(subject="cabinet", relation="name", value="Fridge", object=cabinet)
    assert [(f"O{t.id}", t.label) for t in robot.observe().things] == [(cabinet, "fridge")]


def test_a_remembered_thing_is_checked_on_arrival_and_memory_is_asked_again(wake, robot):
    outcome = wake(flat((6, 6, 0), laptop=ON_THE_BED), budget__decisions=2).agent.run(
        "Find the laptop"
    )
    arrival = calls(outcome)[1]
    assert arrival["tool"] == "navigate_object" and "is gone" in arrival["text"]
    assert "Plan afresh. You remember no such place or object" in arrival["details"]


@pytest.fixture
def locked_ring(after):
    return after(meet_a_locked_door)


def meet_a_locked_door(wake):
    robot = wake(world_of(RING), at=MONDAY)
    for task in ("Go to the plant", "Go to the safe", "Go to the bin"):
        robot.agent.run(task)
    world = world_of(RING)
    world.rooms[2].doors[0].shut = world.rooms[2].doors[0].locked = True
    outcome = wake(world, at=MONDAY + HOUR).agent.run("Go to the safe")
    assert (outcome.status, outcome.questions) == ("success", 1)
    world.start.at = (3, 1)
    return world


def nearest_to_the_door(robot):
    robot.simulator.take_track()
    assert robot.agent.run("Go to the safe").status == "success"
    return abs(robot.simulator.take_track() - (12, 2)).max(axis=1).min()


def test_a_locked_door_is_avoided_and_then_tried_again(wake, locked_ring):
    locked_ring.rooms[2].doors[0].shut = False  # which cannot be seen from the start
    assert nearest_to_the_door(wake(locked_ring, at=MONDAY + DAY)) > 1.4
    assert nearest_to_the_door(wake(locked_ring, at=MONDAY + 3 * DAY)) < 0.5


def test_a_door_that_is_found_locked_again_is_avoided_for_longer(wake, locked_ring):
    robot = wake(locked_ring, at=MONDAY + 3 * DAY)
    robot.services.motion.go_to(Goal(np.array([[9.0, 0.0]])), 20, Cancel())
    assert robot.agent.run("Go to the safe").questions == 1
    locked_ring.rooms[2].doors[0].shut = False
    assert nearest_to_the_door(wake(locked_ring, at=MONDAY + 6 * DAY)) > 1.4


def test_a_door_that_is_seen_open_is_no_longer_avoided(wake, locked_ring):
    locked_ring.rooms[2].doors[0].shut = False
    locked_ring.start.at = (12, 1)
    wake(locked_ring, at=MONDAY + 2 * HOUR).agent.run("Go to the bin")
    locked_ring.start.at = (3, 1)
    assert nearest_to_the_door(wake(locked_ring, at=MONDAY + 3 * HOUR)) < 0.5


def test_repeated_corrections_become_a_rule_for_new_things(wake, robot):
    robot.agent.run("No, the red vase belongs in room 12.")
    assert recall(robot, "green vase").rules == []
    robot.agent.run("We keep the tall vases in Room 12")
    robot.agent.run("The blue vase is in the study")  # no correction
    [rule] = recall(robot, "green vase").rules
    cited = [e for e in recall(robot, "vase", store="events").events if e.id in rule.cites]
    assert [event.subject for event in cited] == ["tall vases", "red vase"]
    assert recall(robot, "green mug").rules == recall(robot, "vase stand").rules == []

    robot = wake(
        flat((3, 6, 0), laptop={"kind": "green vase", **ON_THE_BED}),
        at=MONDAY + DAY,
        ask_people=False,
    )
    outcome = robot.agent.run("Find the green vase")
    assert outcome.status == "success" and "navigate_candidate" not in tools(outcome)

    for name in ("old", "new", "odd"):
        robot.agent.run(f"The {name} vase goes in the study")
    assert [rule.value for rule in recall(robot, "vase").rules] == ["study"]
    robot.services.memory.forget(f"R{recall(robot, 'vase').rules[0].id}")
    assert [rule.value for rule in recall(robot, "vase").rules] == ["Room 12"]


def test_the_way_is_not_asked_twice_at_one_spot(wake):
    robot = wake(
        flat((6.5, 5.8, 90)), person=Says("Turn right and go 6 metres."), budget__decisions=4
    )
    assert robot.agent.run("Find the unicorn").questions == 1

    robot = wake(flat((6.5, 5.8, -90)), person=Says(None), budget__decisions=6)
    assert robot.agent.run("Take me to the unicorn").questions == 0
    assert robot.simulator.true_pose.x > 8  # which was to its right yesterday

    robot.services.memory.tell(Fact("unicorn", "in", "garden"), False, Pose())
    assert robot.services.memory.answers("unicorn", Pose()) == []


def test_what_recall_shows_has_a_budget_an_age_and_a_certainty(hands):
    robot = hands(at=MONDAY)
    robot.observe()
    memory = robot.work.services.memory
    for number in range(30):
        memory.remember(f"cabinet {number}", '"\\' * 200, Pose(), [], [], 0)
        memory.tell(Fact(f"cabinet {number}", "in", "hall"), True, Pose())
        memory.record(Event("dialogue", "cabinet", "Where?", "Far away. " * 100, Pose()))
    robot.simulator.time += 20 * DAY
    result = robot.recall(query="cabinet")
    assert len(result.details) <= BUDGET and len(result.pictures) <= 1
    assert all(
        f"{s}:\n" in result.details for s in ("Places", "Objects", "Facts", "Scenes", "Events")
    )
    assert "[told 20 days ago, doubtful]" in result.details
    assert "[seen 20 days ago, near certain]" in result.details
    robot.work.began = MONDAY + 20 * DAY
    assert robot.recall(query="cabinet", hours=1).details == ""


@pytest.mark.parametrize(
    ("saved", "sought"),
    [
        ("Кухня Анны", "кухня   АННЫ"),
        ("会议室 3", "会议室3"),
        ("第二会议室", "会议室"),
        ("बैठक कक्ष", "बैठक"),
        ("غرفة الاجتماعات", "غرفة الاجتماعات"),
        ("Straße", "STRASSE"),
        ("Cafe\u0301", "café"),
        ("arm chair", "Armchair"),
        ("Bedroom", "bed room"),
        ('a" OR b* NEAR(', 'A" or B* near('),
    ],
)
def test_names_work_in_any_script_case_and_spacing(wake, saved, sought):
    robot = wake(flat())
    for label in (saved, "Room 4"):
        robot.services.memory.remember(label, "", Pose(), [], [], 0)
    assert [place.label for place in recall(robot, sought).places] == [saved]


def test_a_synonym_finds_it_by_meaning(wake):
    world = flat(bed={"kind": "sofa"})
    robot = wake(world, meaning_model="Xenova/all-MiniLM-L6-v2")
    for task in ("Go to the sofa", "Go to the plant"):
        robot.agent.run(task)
    found = recall(robot, "couch")
    assert (found.meant, found.things[0].label) == ("sofa", "sofa")
    assert "sofa" in found.scenes[0].objects
    assert recall(robot, "unicorn").things == recall(robot, "13").places == []
    outcome = robot.agent.run("Go to the couch")
    assert (outcome.status, outcome.questions) == ("success", 0)


def test_a_model_that_cannot_be_loaded_leaves_search_by_words(wake, tmp_path, caplog):
    robot = wake(flat(), meaning_model=str(tmp_path))
    robot.services.perception.look()
    assert recall(robot, "cabinet").things and "words only" in caplog.text


def test_it_forgets_what_it_is_told_to(robot):
    assert robot.agent.run("Forget the laptop.").status == "success"
    assert recall(robot, "laptop").things == []
    assert robot.agent.run("Forget the moon").status == "gave_up"


def test_a_forgotten_object_takes_along_its_name_and_its_pictures(robot):
    memory, [laptop] = robot.services.memory, recall(robot, "laptop").things
    memory.remember("old faithful", "", Pose(), [], [], laptop.id)
    memory.forget(f"O{laptop.id}")
    assert recall(robot, "old faithful").places == recall(robot, "laptop").scenes == []


def test_a_forgotten_fact_or_rule_stays_forgotten(robot):
    memory = robot.services.memory
    memory.forget(f"F{memory.tell(Fact('passport', 'in', 'drawer'), False, Pose()).id}")
    assert recall(robot, "passport").events == []
    for number in range(8):
        memory.tell(Fact(f"Anna's no. {number} cup", "in", "study"), True, Pose())
    assert {rule.about for rule in recall(robot, "Anna's cup").rules} == {"cup", "anna's"}
    memory.forget(f"R{recall(robot, 'cup').rules[0].id}")
    assert recall(robot, "Anna's cup").rules == []


def test_facts_and_rules_follow_a_renamed_room(wake, robot):
    for text in ("I left my keys in room 12", "Red cups go in room 12", "Tin cups go in room 12"):
        robot.agent.run(text.replace(" go ", " belong "))
    robot.services.memory.tell(Fact("room 12", "name", "Bedroom"), False, Pose())
    assert [rule.value for rule in recall(robot, "cup").rules] == ["Bedroom"]
    with pytest.raises(Failure, match="already a place"):
        robot.services.memory.tell(Fact("study", "name", "bed room"), False, Pose())
    robot = wake(flat((3, 6, 0), laptop={"kind": "keys", **ON_THE_BED}), ask_people=False)
    outcome = robot.agent.run("Find the keys")
    assert outcome.status == "success" and "navigate_candidate" not in tools(outcome)


def test_a_remark_names_no_place():
    assert split("This is urgent. Go to room 12") == ([], "Go to room 12")
    assert len(split("This is the lab. Go to room 12")[0]) == len(split("this is lab")[0]) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Find the mug that is on the desk",
        "Where is the mug on the desk?",
        "Go to the room that the piano is in now",
        "Turn left, the printer is on your right.",
        "Take me to where the coffee is in the kitchen",
        "The robot goes to the kitchen, then to the hall",
    ],
)
def test_a_request_is_not_taken_for_a_statement(text):
    assert split(text) == ([], text)


def test_a_statement_may_lead_into_a_request():
    [statement], request = split("My keys are on the desk. Go and find them.")
    assert statement.arguments == {"subject": "My keys", "relation": "on", "value": "desk"}
    assert "keys" in request
