"""Skill cards, and traces that are written out by hand."""

import json

from worlds import world_of

from evolife.skills.cards import Card, Library
from evolife.skills.runs import read_run

AROUND = {"tool": "observe", "arguments": {"views": "around"}}
MAP = {"tool": "observe_map"}
RECALL = {"tool": "recall", "arguments": {"query": "$query"}}
DRIVE = {
    "tool": "navigate_candidate",
    "arguments": {"candidate": "$candidate", "at_most": "$at_most"},
}
VISIT = {"tool": "navigate_place", "arguments": {"place": "$place"}}
LOOK = {
    "name": "look",
    "purpose": "Recall and look.",
    "steps": [RECALL, AROUND],
    "unless": ["goal_known"],
}
HOP = {
    "name": "hop",
    "purpose": "Drive and look.",
    "steps": [DRIVE, AROUND],
    "unless": ["goal_known"],
}
INSIST = {
    "name": "insist",
    "purpose": "Drive there.",
    "steps": [VISIT],
    "recover": [{"tool": "navigate_place", "status": "blocked"}],
}
TWO_DOORS = """
start: {at: [1, 4], heading: 0}
rooms:
  - {name: Hall, box: [0, 0, 14, 5]}
  - {name: Study, sign: Study, box: [0, 0, 14, 3], doors: [{at: [1.5, 3]}, {at: [13, 3]}]}
objects:
  - {kind: desk, at: [1.2, 0.5], size: [1.6, 0.8, 0.75]}
"""


def library(*cards):
    return Library(cards=[Card.model_validate(card) for card in cards])


def two_doors():
    return world_of(TWO_DOORS)


def write_trace(folder, task, calls, success=True, driven=10.0, uses=()):
    """A call is its tool, its arguments, and then the facts after it and any failed status."""
    records = [{"kind": "task", "text": f"Find the {task}", "planner": "builtin"}]
    for number, (tool, arguments, *said) in enumerate([("observe", {}), *calls]):
        status = next((word for word in said if word in ("blocked", "no_answer")), "ok")
        call = {"kind": "decision", "number": number, "tool": tool, "arguments": arguments}
        facts = {"facts": [word for word in said if word != status], "surprised": status != "ok"}
        records.append(call | facts | {"status": status, "skill": "", "goal": task})
    records += [{"kind": "skill", "name": name, "ending": ending} for name, ending in uses]
    status = "success" if success else "gave_up"
    records.append({"kind": "outcome", "status": status, "driven": driven})
    file = folder / f"{task}-{len(list(folder.glob('*')))}" / "trace.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return read_run(file)


def searches(folder, tasks=("mug", "desk", "sofa", "lamp")):
    """The robot looks around after each drive, unless that has brought its goal into sight."""
    look = ("observe", {"views": "around"}, "looked_around")
    hops = [
        call for n in range(4) for call in (("navigate_candidate", {"candidate": f"C{n}"}), look)
    ]
    ending = [
        ("navigate_candidate", {"candidate": "C9"}, "goal_known"),
        ("navigate_object", {"object": "O1"}, "goal_known"),
        ("stop", {"summary": "Here."}),
    ]
    return [write_trace(folder, task, hops + ending) for task in tasks]
