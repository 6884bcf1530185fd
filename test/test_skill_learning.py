"""The two learners, and the edits that they make."""

import json

import pytest
from cards import AROUND, DRIVE, HOP, INSIST, LOOK, MAP, library, searches, write_trace
from servers import told

from evolife.bench.pairing import compared, harm
from evolife.errors import InputError
from evolife.skills.asking import ModelLearner
from evolife.skills.cards import EMPTY, MOST_CARDS, Step
from evolife.skills.edits import Edit, applied, sifted
from evolife.skills.learning import learn
from evolife.skills.mining import Miner

INVENTED = INSIST | {
    "steps": [{"tool": "navigate_object", "arguments": {"object": "$object"}}],
    "recover": [{"tool": "navigate_object", "status": "blocked", "steps": [AROUND]}],
}
GO = ("navigate_place", {"place": "P3"})
BLOCKED, STOP = (*GO, "blocked"), ("stop", {})


def learned(runs, start=EMPTY):
    found = learn(Miner(), start, runs)
    assert not found.rejected
    return applied(start, found.edits)


def says(*edits):
    return {"role": "assistant", "content": f"Here:\n```json\n{json.dumps({'edits': edits})}\n```"}


def test_frequent_neighbours_become_a_card_with_its_limits_and_effects(tmp_path):
    runs = searches(tmp_path)
    [card] = learned(runs).cards
    assert card.steps == [Step(**DRIVE), Step(**AROUND)]
    assert (card.when, card.unless, card.achieves) == ([], ["goal_known"], ["looked_around"])
    assert sorted(card.evidence) == sorted(run.name for run in runs)
    assert learn(Miner(), library(card.model_dump()), runs).edits == []


def test_one_task_or_failed_runs_teach_no_sequence(tmp_path):
    assert learned(searches(tmp_path, ["mug"] * 5)) == EMPTY
    assert (
        learned([run.model_copy(update={"success": False}) for run in searches(tmp_path)]) == EMPTY
    )


def test_a_step_that_fails_only_in_failed_runs_gives_a_precondition(tmp_path):
    runs = []
    for task in ("mug", "desk", "sofa"):
        ask = ("ask_human", {"question": f"Where is the {task}?", "way_to": task}, "can_ask")
        ready, silence = ("observe", {}, "can_ask"), (*ask, "unanswered", "no_answer")
        runs.append(
            write_trace(tmp_path, task, [ready, *[ask, ("observe_map", {}, "can_ask")] * 2])
        )
        runs.append(write_trace(tmp_path, task, [ready, *[silence] * 4], success=False))

    def when(runs):
        return learned(runs).by_name["ask-map"].when

    assert (when(runs), when(runs[::2])) == (["not unanswered"], [])


def test_what_the_successful_run_did_after_a_setback_becomes_a_recovery(tmp_path):
    ask = ("ask_human", {"question": "Please clear the way to the lab."})
    runs = [
        write_trace(tmp_path, "lab", [BLOCKED, STOP], success=False),
        write_trace(tmp_path, "lab", [BLOCKED, ask, GO, STOP]),
        write_trace(tmp_path, "den", [BLOCKED, STOP], success=False),
        write_trace(tmp_path, "den", [BLOCKED, ("observe", {}), BLOCKED, STOP], success=False),
    ]
    [card] = learned(runs).cards
    assert [*map(str, card.recover)] == [
        "if navigate_place is blocked and not can_ask: "
        "ask_human(Please clear the way to the $goal.), try again"
    ]
    assert learned(runs[1:]) == EMPTY


def test_twins_are_merged_and_a_card_that_keeps_failing_is_removed(tmp_path):
    start = library(HOP | {"when": ["can_ask"]}, HOP | {"name": "skip"}, LOOK)
    runs = [write_trace(tmp_path, "mug", [STOP], uses=[("look", "failed")] * 5)]
    assert [*map(str, learn(Miner(), start, runs).edits)] == ["REMOVE look", "MERGE hop, skip"]
    assert learned(runs, start) == library(HOP)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("Sure!", "edit 1"),
        ({"op": "DELETE", "names": ["look"]}, "ADD"),
        ({"op": "MERGE", "names": ["look", "look"], "card": HOP}, "two or more names"),
        ({"op": "REMOVE", "names": ["leap"]}, "no such card"),
        ({"op": "ADD", "card": INVENTED}, "no run shows the recovery"),
        ({"op": "ADD", "card": HOP | {"name": "look"}}, "that name already"),
        ({"op": "ADD", "card": HOP | {"steps": [DRIVE, MAP]}}, "no successful run shows"),
        (
            {"op": "ADD", "card": HOP | {"steps": [DRIVE, MAP | {"arguments": {"a": "b"}}]}},
            "wrongly",
        ),
    ],
)
def test_an_invalid_edit_is_rejected_with_its_reason(tmp_path, edit, cause):
    found = sifted(library(LOOK), [edit, {"op": "ADD", "card": HOP}], searches(tmp_path))
    assert [*map(str, found.edits)] == ["ADD hop"]
    assert len(found.rejected) == 1 and cause in found.rejected[0]


def test_edits_that_clash_or_overfill_the_library_apply_not_at_all():
    start = library(LOOK, INSIST)
    with pytest.raises(InputError, match="another edit"):
        applied(
            start, [Edit(op="REVISE", names=["look"], card=LOOK), Edit(op="REMOVE", names=["look"])]
        )
    assert start == library(LOOK, INSIST)
    asks = [
        {"tool": "ask_human", "arguments": {"question": "a" * n}} for n in range(1, MOST_CARDS + 1)
    ]
    full = library(*(LOOK | {"name": f"n{n}", "steps": [ask, MAP]} for n, ask in enumerate(asks)))
    with pytest.raises(InputError, match="at most 30"):
        applied(full, [Edit(op="ADD", card=HOP)])


def test_a_model_edits_batches_and_consolidates_level_by_level(tmp_path, model):
    runs = searches(tmp_path, [f"thing {letter}" for letter in "abcdefgh"])
    good = {"op": "ADD", "card": HOP | {"evidence": ["made up"]}}
    model.replies = [
        says(good, {"op": "REMOVE", "names": ["leap"]}),
        {"content": "No."},
        says(good),
    ]
    found = learn(ModelLearner("m", model.url), EMPTY, runs, size=1)
    assert ["Sets of edits" in told(request) for request in model.requests] == [False] * 8 + [
        True
    ] * 3
    assert "navigate_candidate +goal_known" in told(model.requests[0])
    assert len(found.rejected) == 2
    assert sorted(found.edits[0].card.evidence) == sorted(run.name for run in runs)


def test_a_bad_consolidation_loses_nothing(tmp_path, model):
    model.replies = [*[says({"op": "ADD", "card": HOP})] * 2, {"content": "Sorry."}]
    found = learn(ModelLearner("m", model.url), EMPTY, searches(tmp_path), size=2)
    assert [*map(str, found.edits)] == ["ADD hop"] and len(found.rejected) == 1


def test_a_card_that_kept_failing_is_not_learned_again(tmp_path):
    failures = write_trace(tmp_path, "pen", [STOP], uses=[("drive-look-around", "failed")] * 5)
    assert learned([*searches(tmp_path), failures]) == EMPTY


def test_a_library_is_worse_if_it_loses_a_task_spl_or_decisions_or_pesters():
    def lines(*tasks, asked=1):
        fields = [
            {
                "success": spl > 0,
                "cause": None,
                "spl": spl,
                "decisions": n,
                "calls": n,
                "questions": asked,
            }
            for spl, n in tasks
        ]
        return [{"id": number, "tasks": [task]} for number, task in enumerate(fields)]

    before = lines((80, 10), (20, 10), (0, 10))
    assert not harm(before, before) and not harm(before, lines((80, 10), (20, 10), (50, 40)))
    assert harm(before, lines((100, 5), (0, 5), (0, 5))) == "sr went from 66.67 to 33.33"
    assert harm(before, lines((79.7, 5), (20, 5), (0, 5))).startswith("spl")
    assert not harm(before, lines((79.9, 5), (20, 5), (0, 5)))
    assert harm(before, lines((80, 11), (20, 10), (0, 10))).startswith("decisions")
    assert harm(before, lines((90, 5), (20, 5), (0, 5), asked=2)).startswith("questions")
    paired = compared(before, lines((90, 4), (0, 5), (50, 5)))
    assert (paired["recovered"], paired["regressed"]) == ([2], [1])
    assert paired["both_succeeded"]["with"]["decisions"] == 4
