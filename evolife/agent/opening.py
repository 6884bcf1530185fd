"""How a task begins: with a look ahead, and with what memory holds of its goal."""

import re
from dataclasses import replace

from evolife.agent.recalling import consult
from evolife.agent.results import Brief, Result
from evolife.agent.wording import quoted
from evolife.agent.workspace import Workspace
from evolife.memory.records import START, Query
from evolife.words import goals, same_name

LONGEST_NAME = 200


def read_task(work: Workspace, picture: bytes, has_skills: bool) -> Brief:
    """Tells the detector what to look for, before the first look."""
    first = goals(work.task)[:1]
    work.presumed = "".join(goal.name for goal in first)[:LONGEST_NAME]
    kind = "".join(goal.kind for goal in first)[:LONGEST_NAME]
    if picture:
        work.pictured = work.look_for(re.sub(r"^(this|these|those) ", "", kind), picture)
        work.presumed = work.pictured.name or work.presumed
    else:
        work.look_for(kind)
    return Brief(work.task, picture, work.config.ask_people, work.pictured.name, has_skills)


def first_look(work: Workspace) -> Result:
    result = work.observe("You look ahead.")
    if work.presumed:
        known = consult(work, Query(work.presumed), with_picture=False)
        asked = f"Memory was asked for {quoted(work.presumed)}. {known.text}"
        result = replace(result, details=f"{result.details}{asked}\n{known.details}")
    # "Go back to the start" means that of the task before, so it must not be replaced.
    if not same_name(work.presumed, START):
        description = "Where the latest task began."
        work.services.memory.remember(START, description, work.pose, work.snapshots(), [], 0)
    return result
