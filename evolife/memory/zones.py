"""Keep-out and private zones. Only an operator sets or lifts them, and no date makes them lapse."""

from collections.abc import Sequence

import numpy as np
import shapely
from sqlalchemy import select
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.geometry import Array
from evolife.mapping.grid import FREE, OCCUPIED, Grid
from evolife.memory.records import Zone
from evolife.memory.schema import ZoneRow
from evolife.memory.site import Site
from evolife.words import name_key

MOST_CORNERS, FURTHEST_APART = 1000, 300.0  # metres, between any two corners in one site
NOTABLE_SHIFT = 0.03
ALL = select(ZoneRow).order_by(ZoneRow.id)


def rows(site: Site) -> list[ZoneRow]:
    return [row for row in everywhere(site) if row.site_id == site.id]


def everywhere(site: Site) -> Sequence[ZoneRow]:
    """Those of the other sites too."""
    return site.session.scalars(ALL).all()


def any_keep_out(session: Session) -> bool:
    return session.scalar(select(ZoneRow.id).filter_by(private=False).limit(1)) is not None


def as_zone(site: Site, row: ZoneRow) -> Zone:
    return Zone(row.name, site.to_map.apply(row.outline), "private" if row.private else "keep_out")


def draw(site: Site, name: str, outline: Array, private: bool = False) -> None:
    """A name that is taken is drawn anew, or lifted if the outline is empty."""
    same = [row for row in rows(site) if name_key(row.name) == name_key(name)]
    if not same and not len(outline):
        raise Failure("not_found", "No zone here has that name.")
    if len(outline) and any(row.private != private for row in same):
        raise Failure("invalid", "A zone of the other kind has that name. Choose another.")
    for row in same:
        site.session.delete(row)
    site.session.flush()
    if len(outline):
        _check(name, outline, [site.to_map.apply(row.outline) for row in rows(site)])
        corners = site.to_site.apply(outline).tolist()
        drawn = {"name": name, "outline": corners, "private": private}
        site.session.add(ZoneRow(site_id=site.id, seen_at=site.now, **drawn))
        site.session.flush()


def outlines(site: Site, drawn: Sequence[ZoneRow], private: bool = False) -> list[Array]:
    """Of those that are the site's, in today's frame."""
    own = (row for row in drawn if row.site_id == site.id and row.private == private)
    return [site.to_map.apply(row.outline) for row in own]


def differ(some: Sequence[Array], others: Sequence[Array]) -> bool:
    return len(some) != len(others) or any(
        one.shape != other.shape or (abs(one - other) > NOTABLE_SHIFT).any()
        for one, other in zip(some, others, strict=True)
    )


def mask(zones: Sequence[Array], besides: shapely.Geometry | None = None) -> Grid:
    """Occupied in every cell that a zone, or the area `besides`, touches."""
    areas = [area for area in (*map(shapely.Polygon, zones), besides) if area]
    grid = Grid.around(shapely.get_coordinates(areas) if areas else np.zeros((1, 2)), 0.1)
    grid.cells[:] = FREE
    for exact in areas:
        window = grid.part(grid.span(shapely.get_coordinates(exact), 0.1))
        area = exact.buffer(0.71 * grid.resolution)
        x, y = np.moveaxis(window.centres(*np.indices(window.cells.shape)), -1, 0)
        window.cells[shapely.contains_xy(area, x, y)] = OCCUPIED
    return grid


def _check(name: str, outline: Array, others: list[Array]) -> None:
    if not name_key(name):
        raise Failure("invalid", "A zone needs a name.")
    if not (3 <= len(outline) <= MOST_CORNERS and np.isfinite(outline).all()):
        raise Failure("invalid", f"A zone needs from 3 to {MOST_CORNERS} corners.")
    if np.ptp(np.vstack([outline, *others]), axis=0).max() > FURTHEST_APART:
        raise Failure("invalid", f"A site's zones must lie within {FURTHEST_APART:g} m.")
    if not shapely.Polygon(outline).is_valid:
        raise Failure("invalid", "That outline crosses itself, or encloses nothing.")
