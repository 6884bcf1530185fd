"""The perception tools."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from evolife.agent import wording
from evolife.agent.drawing import draw_map, draw_view
from evolife.agent.pictures import PANORAMA_TILE, WIDTH, Picture, processed, tiled
from evolife.agent.results import Result
from evolife.agent.tools.tool import ObjectId, PictureId, Pixel, PixelBox, number
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.memory.records import VOUCHED_FOR, Query, Thing
from evolife.perception.frame import Box
from evolife.perception.objects import Body
from evolife.perception.service import View
from evolife.validation import Strict

POINT_RADIUS = 0.3  # metres around a point that are taken for its object
MOST_MAPPED_PLACES = 25
VERDICTS = {
    "present": "is there: the detector sees it.",
    "unconfirmed": "may be there: depth shows a surface, but no detector says what. Judge that "
    "from the picture.",
    "gone": "is gone: its spot is in plain view and empty. Memory now has it as missing.",
    "mistaken": "is something else, now that the detector has seen it better. Memory has dropped "
    "it. If your own eyes say otherwise, use localize_object.",
    "hidden": "cannot be checked: something is in front of it. Look from another side.",
    "walled_off": "is behind a wall or something as tall, so you are not at it. Go round.",
    "out_of_view": "cannot be checked: it is outside the camera's view. If it is low and "
    "near, step back and verify again.",
}


class Marked(Strict):
    label: Annotated[str, Field(min_length=1, max_length=60)]
    box: PixelBox


def observe(work: Workspace, views: Literal["front", "around"] = "front") -> Result:
    """Look, and get new candidates. "front" is one view. "around" turns a full circle on the spot
    for four views (front, left, back, right), which takes about ten seconds and leaves you
    facing as you were."""
    if views == "front":
        return work.observe("You look ahead.")
    around = work.look_around()
    return work.observe(_looked(around), around)


def observe_panorama_candidates(work: Workspace) -> Result:
    """Turn a full circle, and get the four views side by side in one picture, with candidates."""
    around = work.look_around()
    result, name = work.survey(_looked(around), around), work.new_picture_id()
    sides = [side for side in ("left", "front", "right", "back") if side in around]
    tiles = [
        draw_view(around[side].frame, PANORAMA_TILE, work.candidates, [], f"{name} {side}")
        for side in sides
    ]
    source = tiled([around[side] for side in sides], PANORAMA_TILE)
    picture = Picture(name, f"panorama: {', '.join(sides)}", np.hstack(tiles), source)
    return replace(result, pictures=[work.keep(picture)])


def _looked(around: dict[str, View]) -> str:
    return "You look all around." if len(around) > 1 else "You could not turn, and look ahead."


def observe_map(work: Workspace) -> Result:
    """See your map from above, with the route that you drove, the candidates and saved places."""
    overview = work.services.waypoints.overview()
    places = work.services.memory.recall(Query(store="places", limit=1000)).places
    places.sort(key=lambda place: overview.pose.distance_to(place.pose.xy))
    places = places[:MOST_MAPPED_PLACES]
    picture = Picture(work.new_picture_id(), "map", draw_map(overview, work.candidates, places))
    return Result(
        "You are the red arrow, facing up. White is floor that the camera has seen, yellow is "
        "floor that it has not, dark is obstacles, grey is unknown and orange is your route.",
        details=wording.section("Places", [wording.place_line(p, overview.pose) for p in places]),
        pictures=[work.keep(picture)],
        places=places,
        overview=overview,
    )


def process_image(
    work: Workspace,
    picture: PictureId,
    crop: Annotated[PixelBox | None, Field(description="[left, top, right, bottom].")] = None,
    zoom: Annotated[float, Field(ge=1, le=8)] = 1,
    enhance: Annotated[bool, Field(description="Raise the contrast.")] = False,
) -> Result:
    """Crop, zoom or enhance a picture, to read a sign or see something small. You get a new
    picture, whose own pixels work with localize_object and navigate_pixel."""
    source = work.picture(picture)
    box = Box(*map(round, crop)) if crop else Box(0, 0, *source.size)
    source.check(box.left, box.top)
    source.check(box.right, box.bottom)
    if box.right <= box.left or box.bottom <= box.top:
        raise Failure("invalid", "A crop is [left, top, right, bottom], in that order.")
    version = work.keep(processed(source, work.new_picture_id(), box, zoom, enhance))
    return Result(f"{version.id} is the processed {picture}.", pictures=[version])


def localize_object(
    work: Workspace,
    picture: PictureId,
    label: Annotated[str, Field(min_length=1, max_length=60, description="What it is.")],
    box: Annotated[PixelBox | None, Field(description="[left, top, right, bottom].")] = None,
    point: Annotated[Pixel | None, Field(description="[x, y], if you give no box.")] = None,
    others: Annotated[list[Marked], Field(max_length=8, description="More that it shows.")] = [],  # noqa: B006
) -> Result:
    """Measure an object that you see in a picture and that has no id yet. Mark it in pixels,
    with a tight box if you can. It gets an id for navigate_object, and is remembered."""
    if box:
        view, region = work.picture(picture).trace_box(*box)
    elif point:
        view, x, y = work.picture(picture).trace_back(*point)
        region = _around(view, x, y)
    else:
        raise Failure("invalid", "Give a box or a point.")
    localize, missed = work.services.perception.localize, []
    sightings = [localize(view.id, region, label.strip().casefold())]
    for other in others:
        try:
            source, region = work.picture(picture).trace_box(*other.box)
            sightings.append(localize(source.id, region, other.label.strip().casefold()))
        except Failure as failure:
            missed.append(f"{wording.quoted(other.label)} was not measured. {failure.message}")
    things, name = work.services.memory.note(sightings), work.new_picture_id()
    marks = zip(things, sightings, strict=True)
    boxes = [(f"O{thing.id} {thing.label}", _extent(view, seen.body)) for thing, seen in marks]
    image = draw_view(view.frame, WIDTH, {}, boxes, name)
    overlay = Picture(name, "what was measured", image, tiled([view], WIDTH))
    size = "{:.2f} m long, {:.2f} m deep and {:.2f} m high".format(*sightings[0].body.size)
    text = f"{wording.thing_line(things[0], work.pose)}. The part in view is {size}."
    rest = [wording.thing_line(thing, work.pose) for thing in things[1:]]
    details = wording.section("Others", rest + missed)
    return Result(text, details=details, pictures=[work.keep(overlay)], things=things)


def _extent(view: View, body: Body) -> Box:
    pixels = view.frame.project(body.corners)[0].clip(0, view.frame.depth.shape[::-1])
    return Box(*map(round, [*pixels.min(axis=0), *pixels.max(axis=0)]))


def _around(view: View, x: float, y: float) -> Box:
    height, width = view.frame.depth.shape
    column, row = min(int(x), width - 1), min(int(y), height - 1)
    depth = float(view.frame.depth[row, column]) or math.inf
    wanted = round(POINT_RADIUS * view.frame.lens.fx / depth)
    # The box stays centred on the point, because its middle picks the surface.
    across, down = min(wanted, column, width - column - 1), min(wanted, row, height - row - 1)
    return Box(column - across, row - down, column + across + 1, row + down + 1)


def verify_object(work: Workspace, object: ObjectId) -> Result:
    """Turn to an object, and check in a fresh view that it is still there."""
    return check_on(work, work.services.memory.thing(number(object)))


def check_on(work: Workspace, thing: Thing, before: str = "") -> Result:
    if abs(bearing := work.pose.bearing_to(thing.body.spot)) > math.radians(25):
        work.moved(work.services.motion.turn(bearing, work.cancel))
    check = work.services.perception.verify(thing.label, thing.body)
    if check.verdict == "mistaken" and thing.confidence > VOUCHED_FOR:  # it may be a synonym
        check = replace(check, verdict="unconfirmed")
    if check.verdict in ("gone", "mistaken"):
        work.services.memory.mark_missing(thing.id)
    gap = thing.body.distance_from(check.view.frame.pose)
    name = f"O{thing.id} {wording.quoted(thing.label)}"
    text = f"{before}{name}, {gap:.1f} m away, {VERDICTS[check.verdict]}"
    seen = [one.body for one in check.view.sightings if one.label == thing.label]
    gaps = [
        one.distance_from(one.seen_from) + one.margin / 5 for one in seen if one.touches(thing.body)
    ]
    result = work.observe(text, {"front": check.view})
    if check.verdict not in ("gone", "mistaken"):
        with suppress(Failure):  # these views may have shown it to be part of another
            result = replace(result, things=[*result.things, work.services.memory.thing(thing.id)])
    return replace(result, verdict=check.verdict, gap=min(gaps, default=math.inf))
