"""Which room each entry is in. A room is the open floor around a place, as far as its doorways."""

import cv2
import numpy as np
from sqlalchemy import select, update

from evolife.geometry import Array, densify, norm
from evolife.mapping.grid import FREE, Grid, distance_from, regions
from evolife.memory.schema import EventRow, PlaceRow, SceneRow, ThingRow
from evolife.memory.site import Site, around

ROOMY = 0.65  # no doorway has this much clearance
REACH = 5.0  # entries this near to the robot are placed, in rooms that are named within WINDOW
WINDOW = 9.0
OWN_FLOOR = 0.4  # around a place, however cramped the room
BEHIND_FURNITURE = 1.2
RECENT = 600.0  # seconds, after which an event keeps the room that it was given


def assign_rooms(site: Site, saved_map: Grid, robot: Array) -> None:
    """All in the site's frame."""
    rooms = site.rooms(*around(PlaceRow, robot, WINDOW))
    if not rooms:
        return
    points = np.array([room.pose.xy for room in rooms])
    spaces = _spaces(saved_map, robot, points)
    named = spaces.at(points, 0)

    def room_at(line: Array, before: int | None) -> int | None:
        """Of the first floor along a line."""
        found = spaces.at(line, 0)
        space = found[found > 0][:1]
        choices = np.flatnonzero(np.isin(named, space))
        if len(choices):
            return rooms[min(choices, key=lambda n: norm(points[n] - line[0]))].id
        return None if before in [room.id for room in rooms] else before

    for thing in site.rows(ThingRow, ~ThingRow.missing, *around(ThingRow, robot, REACH)):
        sight = densify(np.array([thing.shape["spot"][:2], thing.shape["seen_from"][:2]]), 0.05)
        thing.room_id = room_at(sight[: round(BEHIND_FURNITURE / 0.05)], thing.room_id)
    for kind, since in ((SceneRow, min(room.seen_at for room in rooms)), (EventRow, site.now)):
        recent = (kind.site_id == site.id, kind.seen_at >= min(since, site.now) - RECENT)
        query = select(kind.id, kind.x, kind.y, kind.room_id)
        for key, x, y, before in site.session.execute(
            query.where(*recent, *around(kind, robot, REACH))
        ).all():
            if (room := room_at(np.array([[x, y]]), before)) != before:
                site.session.execute(update(kind).filter_by(id=key).values(room_id=room))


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
        np.copyto(spaces, cv2.dilate(spaces, None), where=floor & (spaces == 0))
    return window.holding(spaces)
