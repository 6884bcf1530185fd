"""The motion tools. Each ends with a fresh look ahead."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evolife.agent.results import Result
from evolife.agent.tools.looking import check_on
from evolife.agent.tools.talking import ask_to_pass
from evolife.agent.tools.tool import CandidateId, ObjectId, PictureId, PlaceId, SceneId, number
from evolife.agent.wording import quoted, turned
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.geometry import Array, Pose, along, wrap
from evolife.memory.records import Event
from evolife.motion.service import Move
from evolife.perception.frame import Frame
from evolife.waypoints.goals import Goal

STRIDE = 0.25
TURN = math.radians(30)
FLOOR_TOLERANCE = 0.15
FURTHEST_PIXEL = 15.0
SHIFTED = 0.3
MOST_APPROACHES = 3
DETOUR = 2.0
AIMS_AGAIN_AT = 1.8  # metres
ATTEMPTS_TO_PASS = 9  # each waits for a while, so that they take over a minute
STANDING = "Someone has stood in the way to {} for over a minute. Try again later."
SETBACKS = {
    "blocked": "The way to {} is blocked just ahead, perhaps by a shut door. Ask a person to "
    "clear it, and try again: if it is still shut, you will be taken round by any other way.",
    "unreachable": "Your map shows no way to {}. Explore, or ask a person.",
    "out_of_distance": "The task's distance ran out on the way to {}.",
}


def navigate_candidate(
    work: Workspace,
    candidate: CandidateId,
    at_most: Annotated[float | None, Field(ge=0.5, description="Go only this many metres.")] = None,
) -> Result:
    """Drive to one of the latest candidates. This is the usual way to explore."""
    if candidate not in work.candidates:
        current = ", ".join(work.candidates) or "none"
        raise Failure("not_found", f"{candidate} is not a current candidate. Those are: {current}.")
    chosen = work.candidates[candidate]
    if at_most is None or at_most >= chosen.distance:
        return _drive_to_point(work, chosen.point, chosen.distance, candidate)
    name = f"a spot on the way to {candidate}"
    return _drive_to_point(work, along(chosen.route, at_most), at_most, name)


def step(
    work: Workspace,
    moves: Annotated[
        list[Literal["forward", "back", "left", "right"]], Field(min_length=1, max_length=8)
    ],
) -> Result:
    """Make a few small moves, in order. "forward" and "back" drive 0.25 m. "left" and "right"
    turn 30 degrees on the spot."""
    motion, done = work.services.motion, 0
    for move, repeats in groupby(moves):
        times = len(list(repeats))
        signed = times if move in ("forward", "left") else -times
        if move in ("left", "right"):
            ended = work.moved(motion.turn(signed * TURN, work.cancel))
        elif work.driven + times * STRIDE > work.config.budget.metres:
            raise Failure("out_of_distance", "The task used up its distance.")
        else:
            ended = work.moved(motion.advance(signed * STRIDE, work.cancel))
        if ended.status != "ok":
            text = f"You made {done} of the moves. There is no room for {times} x {move}."
            return replace(work.observe(text), status=ended.status)
        done += times
    return work.observe(f"You moved: {', '.join(moves)}.")


def navigate_pixel(work: Workspace, picture: PictureId, x: float, y: float) -> Result:
    """Drive to a spot on the floor, given as a pixel of a picture: x from the left, y from the
    top. Use it when no candidate is where you want to go."""
    view, column, row = work.picture(picture).trace_back(x, y)
    mask = np.zeros(view.frame.depth.shape, bool)
    mask[max(int(row) - 2, 0) : int(row) + 3, max(int(column) - 2, 0) : int(column) + 3] = True
    points = view.frame.points(mask)
    spot = np.median(points, axis=0) if len(points) else _far_floor(view.frame, column, row)
    if abs(spot[2]) > FLOOR_TOLERANCE:
        raise Failure("invalid", f"That pixel is {spot[2]:.1f} m above the floor. Pick the floor.")
    return _drive_to_point(work, spot[:2], work.pose.distance_to(spot), "that spot")


def _far_floor(frame: Frame, column: float, row: float) -> Array:
    """Beyond the reach of depth, a pixel lies where its ray meets the floor."""
    eye = frame.camera[:3, 3]
    ray = frame.unproject(np.array(column), np.array(row), np.array(1.0)) - eye
    if not -ray[2] * FURTHEST_PIXEL > eye[2]:
        raise Failure(
            "invalid", f"That pixel is no floor within {FURTHEST_PIXEL:g} m. Pick a lower one."
        )
    return eye - ray * eye[2] / ray[2]


def navigate_object(work: Workspace, object: ObjectId) -> Result:
    """Drive to a free spot beside an object, in view or remembered, and face it. One that you
    have not seen during this task is checked on arrival."""
    memory, before = work.services.memory, work.pose
    thing = memory.thing(number(object))
    name = f"{object} {quoted(thing.label)}"

    def beside_it() -> Goal:
        nonlocal thing
        with suppress(Failure):  # a view on the way may have shown it to be part of another
            thing = memory.thing(thing.id)
        return Goal.beside(thing.body)

    move = _drive(work, beside_it, "navigate_object", thing.label)
    beside_it()
    text = _account(move, before, name, thing.body.distance_from(work.pose))
    if move.status == "ok" and (thing.seen_at < work.began or not thing.certainty):
        return check_on(work, thing, f"{text} ")
    return replace(work.observe(text), status=move.status)


def navigate_place(work: Workspace, place: PlaceId) -> Result:
    """Drive to a saved place, however far. For a place named by a door sign, that is just inside
    the room."""
    memory, before = work.services.memory, work.pose
    label = memory.place(number(place)).label
    move, pose = _drive_to_saved(work, lambda: memory.place(number(place)).pose, "place", label)
    text = _account(move, before, f"{place} {quoted(label)}", work.pose.distance_to(pose.xy))
    return replace(work.observe(text), status=move.status)


def navigate_scene(work: Workspace, scene: SceneId) -> Result:
    """Drive to where a remembered scene was seen from, and look the same way."""
    memory, before = work.services.memory, work.pose
    move, pose = _drive_to_saved(work, lambda: memory.scene(number(scene)).pose, "scene", scene)
    if move.status == "ok":
        turn = work.moved(work.services.motion.turn(wrap(pose.yaw - work.pose.yaw), work.cancel))
        move = replace(move, pose=turn.pose)
    text = _account(move, before, scene, work.pose.distance_to(pose.xy))
    return replace(work.observe(text), status=move.status)


def _drive_to_saved(
    work: Workspace, locate: Callable[[], Pose], kind: str, subject: str
) -> tuple[Move, Pose]:
    """Drives on if the spot has shifted in today's frame, as it does when SLAM corrects itself."""
    pose, driven = locate(), 0.0
    for _ in range(MOST_APPROACHES):
        aim = pose.xy
        move = _drive(work, partial(Goal, aim[None]), f"navigate_{kind}", subject)
        pose, driven = locate(), driven + move.driven
        if pose.distance_to(aim) < SHIFTED:
            return replace(move, driven=driven), pose
    return replace(move, status="unreachable", driven=driven), pose


def _drive_to_point(work: Workspace, point: Array, expected: float, name: str) -> Result:
    """A spot to explore from is not worth a long way round, as when it lies behind glass."""
    before, worth = work.pose, 1.5 * expected + DETOUR
    move = _drive(work, partial(Goal, point[None]), "exploring", work.sought, worth)
    if move.status == "out_of_distance" and work.driven < work.config.budget.metres:
        text = f"You drove {move.driven:.1f} m and stopped: {name} is a long way round."
        return replace(work.observe(f"{text} {turned(before, move.pose)}"), status="unreachable")
    text = _account(move, before, name, work.pose.distance_to(point))
    return replace(work.observe(text), status=move.status)


def _drive(
    work: Workspace, aim: Callable[[], Goal], action: str, subject: str, most: float = math.inf
) -> Move:
    memory, began = work.services.memory, work.driven
    until = min(work.config.budget.metres, began + most)
    for attempt in range(ATTEMPTS_TO_PASS):
        if attempt % 3 == 1:
            ask_to_pass(work)
        move = _approach(work, aim, until)
        if not move.person:
            break
    move = replace(move, driven=work.driven - began)
    memory.record(Event("action", subject, action, move.status, move.pose))
    for barrier in move.barriers:
        memory.record(Event("blocked", subject, action, "", barrier))
    return move


def _approach(work: Workspace, aim: Callable[[], Goal], until: float) -> Move:
    """Aims again at a far object when near it: from afar, two degrees are a hand's breadth."""
    while True:
        goal, left = aim(), until - work.driven
        gap = goal.gap_from(work.pose.xy)
        stretch = min(gap - AIMS_AGAIN_AT, left) if goal.reach and gap > 2 * AIMS_AGAIN_AT else left
        move = work.moved(work.services.motion.go_to(goal, stretch, work.cancel))
        work.cancel.check()
        if move.status != "out_of_distance" or stretch == left:
            return move


def _account(move: Move, before: Pose, name: str, gap: float) -> str:
    if move.status == "ok":
        text = f"You drove {move.driven:.1f} m and arrived, {gap:.1f} m from {name}."
    elif move.person:
        text = f"You drove {move.driven:.1f} m. {STANDING.format(name)}"
    else:
        text = f"You drove {move.driven:.1f} m. {SETBACKS[move.status].format(name)}"
    return f"{text} {turned(before, move.pose)}".strip()
