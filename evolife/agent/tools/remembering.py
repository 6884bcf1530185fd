"""The memory tools."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from evolife import jpeg
from evolife.agent import wording
from evolife.agent.pictures import Picture
from evolife.agent.results import Result
from evolife.agent.tools.tool import ObjectId, number
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.geometry import length
from evolife.memory.records import Thing
from evolife.waypoints.goals import Goal

MOST_RECALLED = 10
MOST_ROUTED = 4
EXCHANGES_SHOWN = 2
ELSEWHERE = (
    " It is saved in a building that you have not recognised as this one. If you are there, "
    "driving a few metres into more open space will let you recognise it."
)


def remember_place(
    work: Workspace,
    label: Annotated[str, Field(min_length=1, max_length=80, description="What people call it.")],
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


def recall(
    work: Workspace,
    query: Annotated[str, Field(max_length=200, description="A name. Empty lists the newest.")],
) -> Result:
    """Search your memory of this building, from today and earlier days, for places and objects
    by the words in their names."""
    found = work.services.memory.recall(query.strip(), 0.0)
    places, things = found.places[:MOST_RECALLED], found.things[:MOST_RECALLED]
    lines = []
    for place in places:
        seen = wording.age(found.now - place.seen_at)
        lines.append(f"{wording.place_line(place, work.pose)} Last seen {seen}.")
        for said in place.dialogue[-EXCHANGES_SHOWN:]:
            question, answer = wording.quoted(said.question), wording.quoted(said.answer)
            lines.append(f"  You once asked {question} and heard {answer}")
    distances = _driving_distances(work, things)
    for thing in things:
        seen = wording.age(found.now - thing.seen_at)
        drive = f", {distances[thing.id]:.1f} m to drive" if thing.id in distances else ""
        lines.append(f"{wording.thing_line(thing, work.pose)}{drive}. Last seen {seen}.")

    pictures = []
    if places and (saved := work.services.memory.picture(places[0].id)):
        caption = f"saved view of P{places[0].id}"
        pictures.append(work.keep(Picture(work.new_picture_id(), caption, jpeg.decode(saved))))
    names = [f"P{p.id} {wording.quoted(p.label)}" for p in places]
    names += [f"O{t.id} {wording.quoted(t.label)}" for t in things]
    text = f"You remember {', '.join(names)}." if names else "You remember nothing like that here."
    return Result(
        text + (ELSEWHERE if found.elsewhere else ""),
        details=wording.section("Best match first", lines),
        pictures=pictures,
        places=places,
        things=things,
        distances=distances,
        recognised=found.recognised,
        elsewhere=found.elsewhere,
    )


def _driving_distances(work: Workspace, things: list[Thing]) -> dict[int, float]:
    """To the nearest few of the best match's kind, if there is a choice between them."""
    alike = [thing for thing in things if thing.label == things[0].label]
    alike.sort(key=lambda thing: thing.body.distance_from(work.pose))
    distances = {}
    for thing in alike[:MOST_ROUTED] if len(alike) > 1 else []:
        with suppress(Failure):
            route = work.services.waypoints.route(Goal.beside(thing.body))
            if not route.blocked:
                distances[thing.id] = length(route.points)
    return distances
