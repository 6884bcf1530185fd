"""Asking memory, and putting its answer into a fixed amount of text."""

from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from evolife import jpeg
from evolife.agent import wording
from evolife.agent.pictures import Picture
from evolife.agent.results import Result
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.geometry import Pose, length
from evolife.memory.records import Query, Recollection, Thing
from evolife.waypoints.goals import Goal
from evolife.words import goals, relevance, without_owner

BUDGET = 2400  # characters, which is about 700 tokens
LONGEST_LINE = 500
MOST_NAMED = 3
MOST_ROUTED = 4
ELSEWHERE = (
    " It is saved in a building that you have not recognised as this one. If you may be there, "
    "look around or drive a few metres. If that does not help, ask where you are and call "
    "set_location."
)


def consult(work: Workspace, query: Query, with_picture: bool = True) -> Result:
    pictured = bool(work.pictured.name) and relevance(work.pictured.name, query.text) == 1
    kind = "".join(goal.kind for goal in goals(f"the {query.text}")[:1] if query.text)
    like = (work.pictured if pictured else work.look_for(kind)).embedding
    found = work.services.memory.recall(replace(query, like=like))
    distances = _driving_distances(work, found.things)
    sought = found.meant or query.text
    places = [place for place in found.places if _answers(place.label, sought)][:MOST_NAMED]
    things = [thing for thing in found.things if _answers(thing.label, sought)][:MOST_NAMED]
    scenes = [s for s in found.scenes if any(_answers(n, sought) for n in (s.caption, *s.objects))]
    scenes += [scene for scene in found.scenes if scene.likeness]
    shown = [f"P{place.id}" for place in places] + [f"S{scene.id}" for scene in scenes]
    names = [f"P{place.id} {wording.quoted(place.label)}" for place in places]
    names += [f"O{thing.id} {wording.quoted(thing.label)}" for thing in things]
    details = digest(found, work.pose, distances)
    if names:
        text = f"The best matches that you remember: {', '.join(names)}."
    else:
        text = "You remember no such place or object here."
        text += " What follows may bear on it." * bool(details)
    if found.meant:
        text += f" It seems to be saved as {wording.quoted(found.meant)}."
    return Result(
        text + (ELSEWHERE if found.elsewhere else ""),
        details=details,
        pictures=_picture(work, shown) if with_picture else [],
        places=found.places,
        things=found.things,
        recalled=found,
        distances=distances,
        recognised=found.recognised,
    )


def _answers(name: str, sought: str) -> bool:
    """A blue bottle is no answer to "blue briefcase", though recall finds it."""
    return not sought or max(relevance(name, sought), relevance(without_owner(sought), name)) == 1


def digest(found: Recollection, pose: Pose, distances: dict[int, float]) -> str:
    """Every store gets its best line in before any gets a second."""
    sections = _lines(found, pose, distances)
    kept: dict[str, list[str]] = {title: [] for title in sections}
    room = BUDGET - sum(len(title) + 2 for title in sections)
    for rank, lines in enumerate(zip_longest(*sections.values())):
        for title, line in zip(sections, lines, strict=True):
            if line and len(line) + 3 <= room and len(kept[title]) == rank:
                kept[title].append(line)
                room -= len(line) + 3
    return "".join(wording.section(title, lines) for title, lines in kept.items())


def _lines(found: Recollection, pose: Pose, distances: dict[int, float]) -> dict[str, list[str]]:
    def rated(line: str, verb: str, at: float, certainty: float) -> str:
        return f"{_clipped(line)} {wording.trust(verb, found.now - at, certainty)}"

    def thing_line(thing: Thing) -> str:
        drive = f", {distances[thing.id]:.1f} m to drive" if thing.id in distances else ""
        return wording.thing_line(thing, pose) + drive

    return {
        "Places": [
            rated(wording.place_line(p, pose), "seen", p.seen_at, p.certainty) for p in found.places
        ],
        "Objects": [rated(thing_line(t), "seen", t.seen_at, t.certainty) for t in found.things],
        "Facts": [
            rated(f"F{f.id} {wording.fact_text(f)}", "told", f.told_at, f.certainty)
            for f in found.facts
        ],
        "Rules": [
            rated(f"R{r.id} {wording.rule_text(r)}", "learned", r.learned_at, r.certainty)
            for r in found.rules
        ],
        "Scenes": [
            rated(wording.scene_line(s, pose), "seen", s.seen_at, s.certainty)
            for s in found.scenes[: 2 if found.things else None]
        ],
        "Events": [_clipped(wording.event_line(event, found.now)) for event in found.events],
    }


def _clipped(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else wording.closed(line[:LONGEST_LINE])


def _picture(work: Workspace, handles: list[str]) -> list[Picture]:
    """One at most: filling a prompt with old pictures makes a model worse."""
    if not handles or not (saved := work.services.memory.picture(handles[0])):
        return []
    caption = f"old view saved with {handles[0]}"
    return [work.keep(Picture(work.new_picture_id(), caption, jpeg.decode(saved)))]


def _driving_distances(work: Workspace, things: list[Thing]) -> dict[int, float]:
    """To the nearest few of the best match's kind, if there is a choice between them."""
    best = things[:1]
    alike = [t for t in things if t.label == best[0].label and t.certainty > best[0].certainty / 2]
    alike.sort(key=lambda thing: thing.body.distance_from(work.pose))
    distances = {}
    for thing in alike[:MOST_ROUTED] if len(alike) > 1 else []:
        with suppress(Failure):
            route = work.services.waypoints.route(Goal.beside(thing.body))
            if not route.barriers:
                distances[thing.id] = length(route.points)
    return distances
