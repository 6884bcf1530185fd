"""Where in the saved maps a person means by "you are here"."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.geometry import Array
from evolife.mapping.costmap import Costmap, Search
from evolife.mapping.grid import FREE, Grid, distance_from, regions
from evolife.memory.records import START
from evolife.memory.rooms import ROOMY
from evolife.memory.schema import PlaceRow, SiteRow
from evolife.memory.site import Site
from evolife.memory.sites import all_sites
from evolife.words import relevance

AT_PLACE, AT_POINT = 7.0, 2.0  # metres to drive
LARGEST_ROOM = 15.0
INTO_OBSTACLE = 10.0  # the cost of a metre, so that a point may be given a little inside one


def meant(
    session: Session, where: str, at: Sequence[Array], apart_from: int | None
) -> dict[int, Array | None]:
    """The sites that `where` may mean, each with a mask of its map, or None for all of it."""
    rows = [row for row in all_sites(session) if row.id != apart_from]
    named = _most_specific([(row.name, row) for row in rows], where)
    if at:
        if len(named or rows) != 1:
            raise Failure("invalid", "With a point, name the one site whose map it is on.")
        [row] = named or rows
        return {row.id: _near(row.grid, [at[0][:2]], AT_POINT)}
    found = [
        (place.label, place)
        for row in named or rows
        for place in Site(session, row.id, 0.0).search(PlaceRow, where, None)
        if place.label != START
    ]
    points: dict[int, list[Array]] = {}
    for place in _most_specific(found, where):
        points.setdefault(place.site_id, []).append(place.pose.xy)
    if not points and not named:
        raise Failure("not_found", "That names no saved site or place.")
    grids = {key: session.get_one(SiteRow, key).grid for key in points}
    masks = {k: _near(g, points[k], AT_PLACE) | _rooms_of(g, points[k]) for k, g in grids.items()}
    return dict(masks) or {row.id: None for row in named}


def _most_specific(options: list, text: str) -> list:
    """Of those that `text` names, "north wing 2" wins over "north wing"."""
    said = [(len(name.split()), row) for name, row in options if relevance(name, text) == 1]
    return [row for size, row in said if size == max(size for size, _ in said)]


def _rooms_of(grid: Grid, points: Sequence[Array]) -> Array:
    mask = np.zeros(grid.cells.shape, bool)
    for point in points:
        window = grid.part(span := grid.span(point, LARGEST_ROOM))
        spaces = regions(distance_from(window.cells != FREE, grid.resolution) > ROOMY)
        mask[span] |= (spaces == spaces[window.index(point)]) & (spaces > 0)
    return mask


def _near(grid: Grid, points: Sequence[Array], metres: float) -> Array:
    mask = np.zeros(grid.cells.shape, bool)
    for point in points:
        if not grid.contains(point):
            raise Failure("invalid", "That point lies outside the site's map.")
        span = grid.span(point, metres)
        window = grid.part(span)
        cost = np.where(window.cells == FREE, 1.0, np.inf)
        start = window.span(point, 0.3)
        cost[start] = np.minimum(cost[start], INTO_OBSTACLE)
        mask[span] |= Search(Costmap(window, cost), point).totals <= metres
    return mask
