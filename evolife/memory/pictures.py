"""Dropping pictures, for a disk budget or a private zone. Scenes and places outlive them."""

import numpy as np
import shapely
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from evolife.geometry import Array, Pose
from evolife.memory.schema import EmbeddingRow, PlaceRow, SceneRow, SnapshotRow, ViewRow
from evolife.memory.site import Site

HEADROOM = 0.02  # of the budget, so that it is not counted anew for every picture
SIGHT = np.array([[0, 0], [10, -12], [10, 12]])  # what a saved picture may show, walls apart
AROUND = 5.0  # a place's views were taken near it, facing any way


class PictureBudget:
    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._spent = float("inf")  # at most; counted at the first picture

    def spend(self, session: Session, size: int) -> None:
        """Drops the oldest pictures of scenes first, and of places only when none is left."""
        self._spent += size
        if self._spent <= self._limit:
            return
        session.flush()
        spent = picture_bytes(session)
        target = (1 - HEADROOM) * self._limit if spent > self._limit else spent
        for kind in (SnapshotRow, ViewRow):
            last = 0
            with session.execute(select(kind.id, func.length(kind.jpeg)).order_by(kind.id)) as rows:
                for key, length in rows:
                    if spent <= target:
                        break
                    last, spent = key, spent - length
            session.execute(delete(kind).where(kind.id <= last))
        self._spent = spent


def picture_bytes(session: Session) -> int:
    sums = (select(func.sum(func.length(kind.jpeg))) for kind in (SnapshotRow, ViewRow))
    return sum(session.scalar(query) or 0 for query in sums)


def drop_showing(site: Site, outline: Array) -> None:
    """Those that may show a zone, whose outline is in the site's frame."""
    area = shapely.Polygon(outline)
    for key, x, y, yaw in site.session.execute(
        select(SceneRow.id, SceneRow.x, SceneRow.y, SceneRow.yaw).filter_by(site_id=site.id)
    ).all():
        if area.intersects(shapely.Polygon(Pose(x, y, yaw).apply(SIGHT))):
            for kind in (SnapshotRow, EmbeddingRow):
                site.session.execute(delete(kind).filter_by(id=key))
    for place in site.rows(PlaceRow):
        if area.distance(shapely.Point(place.pose.xy)) < AROUND:
            site.session.execute(delete(ViewRow).filter_by(place_id=place.id))
