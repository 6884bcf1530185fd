"""Putting candidates, objects and places into words, as seen from the robot."""

import json
import math
import re

from evolife.geometry import Array, Pose, wrap
from evolife.memory.records import BELIEVED, LOCATIONS, Event, Fact, Place, Rule, Scene, Thing
from evolife.skills.cards import Card
from evolife.waypoints.candidates import Candidate

MARKER = re.compile(r"<(?=[^\s\d])|\[(?=[/A-Z]{3})|[\u0085\u2028\u2029\ud800-\udfff]")
MOST_SKILLS = 8
SPANS = ((86400, "days"), (3600, "hours"), (60, "minutes"))
CERTAINTIES = ((0.85, "near certain"), (0.5, "likely"), (0.0, "doubtful"))
EVENTS = {
    "task": "the task {detail} ended as {outcome}.",
    "action": "{detail} to {subject} ended as {outcome}.",
    "dialogue": "you asked {detail} and heard {outcome}",
    "told": "you were told that {subject} {predicate}.",
    "correction": "you were corrected: {subject} {predicate}.",
    "missing": "{thing} {subject} was gone from {spot}.",
    "blocked": "the way to {subject} was blocked.",
    "cleared": "the way to {subject} that had been blocked was open.",
}


def quoted(text: str) -> str:
    """Other people's words, set off so that they cannot pass for ours."""
    return defused(json.dumps(text, ensure_ascii=False))


def defused(text: str) -> str:
    """A server takes the likes of <|im_end|> and [INST] for the end of a message, wherever."""
    return MARKER.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def closed(start: str) -> str:
    """The start of a text. A quotation that it cuts is closed, so that it takes in nothing more."""
    start = start.rstrip("\\")
    open_quote = start.replace("\\\\", "").replace('\\"', "").count('"') % 2
    return f"""{start}...{'"' * open_quote}"""


def direction(pose: Pose, point: Array) -> str:
    degrees = round(math.degrees(pose.bearing_to(point)) / 5) * 5
    if abs(degrees) <= 5:
        return "straight ahead"
    side = f"{abs(degrees)} degrees {'left' if degrees > 0 else 'right'}"
    return "straight behind" if abs(degrees) >= 175 else side


def turned(before: Pose, after: Pose) -> str:
    """A person's directions only make sense to someone who keeps track of their own turns."""
    degrees = round(math.degrees(wrap(after.yaw - before.yaw)) / 10) * 10
    return f"You turned {abs(degrees)} degrees {'left' if degrees > 0 else 'right'}." * bool(
        degrees
    )


def progress(asked_at: Pose, pose: Pose, driven: float) -> str:
    """Directions count from where they were given, and a model adds up its own moves badly."""
    now = asked_at.inverse() @ pose
    ahead = f"{abs(now.x):.0f} m {'ahead' if now.x > -0.5 else 'behind'}"
    aside = f"{abs(now.y):.0f} m to the {'left' if now.y > 0 else 'right'}"
    facing = direction(Pose(), Pose(yaw=now.yaw).apply([1, 0]))
    return (
        f"Since the last answer you have driven {driven:.0f} m. Seen from where you asked, you are "
        f"{ahead} and {aside}, and face {facing}.\n"
    )


def age(seconds: float) -> str:
    for span, unit in SPANS:
        if seconds >= 2 * span:
            return f"{round(seconds / span)} {unit} ago"
    return "just now"


def candidate_line(name: str, candidate: Candidate, pose: Pose) -> str:
    line = f"{name}: {candidate.distance:.1f} m to drive, {direction(pose, candidate.point)}"
    if candidate.doorway:
        line += ", just past a doorway or gap"
    if not candidate.unseen:
        return f"{line}, nothing new to see"
    return f"{line}, {'much' if candidate.unseen > 4 else 'a little'} unseen floor beyond"


def thing_line(thing: Thing, pose: Pose) -> str:
    where = f"{thing.body.distance_from(pose):.1f} m away, {direction(pose, thing.body.spot)}"
    setting = f", {quoted(thing.where)}" if thing.where else ""
    doubt = " (unsure what it is)" if thing.confidence < BELIEVED else ""
    return f"O{thing.id} {quoted(thing.label)}{doubt}: {where}{setting}"


def place_line(place: Place, pose: Pose) -> str:
    where = f"{pose.distance_to(place.pose.xy):.1f} m away, {direction(pose, place.pose.xy)}"
    about = f" {quoted(place.description)}" if place.description else ""
    names = f" It names O{place.thing_id}." if place.thing_id else ""
    return f"P{place.id} {quoted(place.label)}: {where}.{about}{names}"


def skills_section(cards: list[Card]) -> str:
    def line(card: Card) -> str:
        takes = ", ".join(name + "?" * (name not in card.required) for name in card.parameters)
        mends = " or ".join(dict.fromkeys(recovery.status for recovery in card.recover))
        calls = ", ".join(step.tool for step in card.steps) + f"; recovers if {mends}" * bool(mends)
        return f"{card.name}({takes}): {quoted(card.purpose)} [{calls}]"

    return section("Skills that apply, for run_skill", [*map(line, cards[:MOST_SKILLS])])


def trust(verb: str, seconds: float, certainty: float) -> str:
    word = next(word for least, word in CERTAINTIES if certainty >= least)
    return f"[{verb} {age(seconds)}, {word}]"


def fact_text(fact: Fact) -> str:
    about = f" (O{fact.thing_id})" if fact.thing_id else ""
    return f"{quoted(fact.subject)}{about} {_predicate(fact.relation, fact.value)}"


def rule_text(rule: Rule) -> str:
    cited = ", ".join(f"E{key}" for key in rule.cites)
    said = _predicate(rule.relation, rule.value)
    return f"Any {quoted(rule.about)} usually {said}, from corrections {cited}"


def scene_line(scene: Scene, pose: Pose) -> str:
    setting = f", {quoted(scene.where)}" if scene.where else ""
    away = f"{pose.distance_to(scene.pose.xy):.1f} m away, {direction(pose, scene.pose.xy)}"
    alike = ". Its picture looks like what you asked for" * bool(scene.likeness)
    return f"S{scene.id} {quoted(scene.caption)}: taken {away}{setting}{alike}"


def event_line(event: Event, now: float) -> str:
    return f"E{event.id} {age(now - event.at).capitalize()}: {event_text(event)}"


def event_text(event: Event) -> str:
    said = {name: quoted(getattr(event, name)) for name in ("subject", "detail", "outcome")}
    return EVENTS[event.kind].format(
        **said,
        predicate=_predicate(event.detail, event.outcome),
        thing=f"O{event.thing_id}",
        spot=f"its spot {said['detail']}" if event.detail else "its spot",
    )


def _predicate(relation: str, value: str) -> str:
    verb = f"is {relation}" if relation in LOCATIONS else f"has {quoted(relation)}"
    return f"{verb} {quoted(value)}"


def section(title: str, lines: list[str]) -> str:
    return "".join([f"{title}:\n", *(f"  {line}\n" for line in lines)]) if lines else ""
