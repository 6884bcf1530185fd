"""Putting candidates, objects and places into words, as seen from the robot."""

import json
import math

from evolife.geometry import Array, Pose, wrap
from evolife.memory.records import Place, Thing
from evolife.waypoints.candidates import Candidate

SPANS = ((86400, "days"), (3600, "hours"), (60, "minutes"))


def quoted(text: str) -> str:
    """Other people's words, set off so that they cannot pass for ours."""
    return json.dumps(text, ensure_ascii=False)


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
    return f"O{thing.id} {quoted(thing.label)}: {where}"


def place_line(place: Place, pose: Pose) -> str:
    where = f"{pose.distance_to(place.pose.xy):.1f} m away, {direction(pose, place.pose.xy)}"
    names = f" It names O{place.thing_id}." if place.thing_id else ""
    return f"P{place.id} {quoted(place.label)}: {where}. {quoted(place.description)}{names}"


def section(title: str, lines: list[str]) -> str:
    return "".join([f"{title}:\n", *(f"  {line}\n" for line in lines)]) if lines else ""
