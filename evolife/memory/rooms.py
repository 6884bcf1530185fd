"""Which room each entry is in. A room is the open floor around a place, as far as its doorways."""

import cv2
import numpy as np
from sqlalchemy import bindparam
from sqlalchemy.orm import lazyload

from evolife.geometry import Array, densify, norm
from evolife.mapping.grid import FREE, Grid, distance_from, regions
from evolife.memory.schema import EventRow, PlaceRow, SceneRow
from evolife.memory.site import IS_ROOM, Site, nearby
from evolife.memory.things import PRESENT_NEARBY

ROOMY = 0.65  # no doorway has this much clearance
REACH = 5.0  # entries this near to the robot are placed, in rooms that are named within WINDOW
WINDOW = 9.0
OWN_FLOOR = 0.4  # around a place, however cramped the room
BEHIND_FURNITURE = 1.2
RECENT = 600.0  # seconds, after which an event keeps the room that it was given
ROOMS = nearby(PlaceRow, IS_ROOM).options(lazyload(PlaceRow.dialogue))
SCENES, EVENTS = (nearby(k, k.seen_at >= bindparam("since")) for k in (SceneRow, EventRow))


def assign_rooms(site: Site, saved_map: Grid, robot: Array) -> None:
    """All in the site's frame."""
    rooms = site.near(ROOMS, robot, WINDOW)
    if not rooms:
        return
    points = np.array([room.pose.xy for room in rooms])
    spaces = _spaces(saved_map, robot, points)
    named = spaces.at(points, 0).tolist()

    def room_at(line: Array, before: int | None) -> int | None:
        """Of the first floor along a line."""
        space = next(filter(None, spaces.at(line, 0).tolist()), None)
        if choices := [n for n, one in enumerate(named) if one == space]:
            return rooms[min(choices, key=lambda n: norm(points[n] - line[0]))].id
        return None if before in [room.id for room in rooms] else before

    for thing in site.near(PRESENT_NEARBY, robot, REACH):
        sight = densify(np.array([thing.shape["spot"][:2], thing.shape["seen_from"][:2]]), 0.05)
        thing.room_id = room_at(sight[: round(BEHIND_FURNITURE / 0.05)], thing.room_id)
    for query, since in ((SCENES, min(room.seen_at for room in rooms)), (EVENTS, site.now)):
        for row in site.near(query, robot, REACH, since=min(since, site.now) - RECENT):
            row.room_id = room_at(row.pose.xy[None], row.room_id)


def _spaces(saved_map: Grid, robot: Array, places: Array) -> Grid:
    """A number for each room-sized space, spread out to its walls."""
    window = Grid.around(robot[None], WINDOW + 1)
    clearance = distance_from(saved_map.onto(window) != FREE)
    floor, seeds = clearance > 1.5 * window.resolution, clearance > ROOMY
    for point in places:
        span = window.span(point, OWN_FLOOR)
        parts = regions(floor[span])
        seeds[span] |= (parts == parts[window.part(span).index(point)]) & (parts > 0)
    spaces = regions(seeds).astype(np.uint16)
    for _ in range(round((ROOMY + 0.2) / window.resolution)):
        cv2.copyTo(cv2.dilate(spaces, None), (floor & (spaces == 0)).view(np.uint8), spaces)
    return window.holding(spaces)
