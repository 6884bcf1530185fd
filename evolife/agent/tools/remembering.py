"""The memory tools."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from evolife import jpeg
from evolife.agent import wording
from evolife.agent.recalling import consult
from evolife.agent.results import Result
from evolife.agent.tools.tool import ObjectId, PictureId, number
from evolife.agent.workspace import Workspace
from evolife.memory.records import Fact, Query, Store

Name = Annotated[str, Field(min_length=1, max_length=80)]
Subject = Annotated[Name, Field(description='What it is about, such as "blue mug".')]
Relation = Annotated[
    Name, Field(description='"in", "on" or "near", or an attribute such as "colour" or "owner".')
]
Value = Annotated[Name, Field(description='Such as "kitchen", "desk" or "red".')]
About = Annotated[ObjectId | None, Field(description="Its id, if you know which object it is.")]


def recall(
    work: Workspace,
    query: Annotated[str, Field(max_length=200, description="A name. Empty lists the newest.")],
    store: Store = "all",
    room: Annotated[str, Field(max_length=80, description="Only in this saved place.")] = "",
    hours: Annotated[float | None, Field(gt=0, description="Only this many hours back.")] = None,
) -> Result:
    """Search your memory of this building, from today and earlier days: places, objects, facts
    and rules, scenes and events."""
    work.sought = work.sought or query.strip()
    since = max(work.began - 3600 * hours, 0.0) if hours else 0.0
    return consult(work, Query(query.strip(), store, room.strip(), since))


def remember_place(
    work: Workspace,
    label: Annotated[Name, Field(description="What people call it.")],
    description: Annotated[str, Field(max_length=400)] = "",
    object: Annotated[ObjectId | None, Field(description="The object that it names.")] = None,
) -> Result:
    """Save where you stand under a name, with your latest views and this task's dialogue. A
    name that you gave before moves here. Rooms with a door sign are saved without this."""
    thing_id = number(object) if object else 0
    place = work.services.memory.remember(
        label, description, work.pose, work.snapshots(), work.dialogue, thing_id
    )
    return Result(f"Saved as P{place.id} {wording.quoted(place.label)}.", places=[place])


def remember_scene(
    work: Workspace,
    picture: PictureId,
    caption: Annotated[str, Field(min_length=1, max_length=200)],
    objects: Annotated[list[Name], Field(max_length=20, description="What it shows.")],
) -> Result:
    """Save a picture with your caption, when it shows things that have no id and that someone
    may ask for later."""
    shown = work.picture(picture)
    frame = shown.trace_back(shown.size[0] / 2, shown.size[1] / 2)[0].frame
    scene = work.services.memory.keep_scene(caption, objects, frame.pose, jpeg.encode(frame.rgb))
    return Result(f"Saved as S{scene.id}.")


def remember_fact(
    work: Workspace, subject: Subject, relation: Relation, value: Value, object: About = None
) -> Result:
    """Save where something is now, or an attribute of it. This replaces what you held before."""
    return _tell(work, Fact(subject, relation, value), object, correction=False)


def correct_memory(
    work: Workspace, subject: Subject, relation: Relation, value: Value, object: About = None
) -> Result:
    """As remember_fact, when a person says that you had it wrong, or where something belongs.
    Corrections that agree become a rule for similar things. The relation "name" renames a place
    or an object."""
    return _tell(work, Fact(subject, relation, value), object, correction=True)


def _tell(work: Workspace, fact: Fact, thing: str | None, correction: bool) -> Result:
    fact = replace(fact, thing_id=number(thing) if thing else 0)
    saved = work.services.memory.tell(fact, correction, work.pose)
    return Result(f"Saved as F{saved.id}: {wording.fact_text(saved)}.")


def forget(
    work: Workspace,
    id: Annotated[str, Field(max_length=10, description="Such as P2, O12, F3, R9, S7 or E40.")],
) -> Result:
    """Delete a place, object, fact, rule, scene or event for good. Use it only when the task
    asks you to, or on something that you saved by mistake."""
    work.services.memory.forget(id)
    return Result(f"You have forgotten {id.strip().upper()}.")


def set_location(
    work: Workspace,
    where: Annotated[str, Field(max_length=200, description="A saved place or site, by name.")],
) -> Result:
    """When you have not recognised the building and a person says where you are, look for
    yourself there in your saved maps."""
    if work.services.memory.you_are_here(where, []):
        return work.observe("Your scans fit there.")
    return work.observe("Your scans do not fit there for certain yet. Drive a little, and see.")
