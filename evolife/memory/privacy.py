"""The private zones that are in force. A robot that cannot tell where they are keeps no picture."""

from collections.abc import Callable

import numpy as np
import shapely
from sqlalchemy import delete, select

from evolife.geometry import Array, Pose
from evolife.memory import zones
from evolife.memory.database import Database
from evolife.memory.schema import EmbeddingRow, PlaceRow, SceneRow, SnapshotRow, ViewRow, ZoneRow
from evolife.memory.site import Site
from evolife.memory.whereabouts import Whereabouts
from evolife.perception.veil import Veil

SIGHT = np.array([[0, 0], [10, -12], [10, 12]])  # what a saved picture may show, walls apart
AROUND = 5.0  # a place's views were taken near it, facing any way


class Privacy:
    def __init__(
        self, database: Database, where: Whereabouts, on_veil: Callable[[Veil], None]
    ) -> None:
        self._where, self._on_veil = where, on_veil
        self.somewhere_new = False  # the operator's word
        with database.transaction(write=False) as session:
            self.veil = Veil(
                everything=bool(session.scalar(select(ZoneRow.id).filter_by(private=True)))
            )
        on_veil(self.veil)

    def announce(self) -> None:
        where = self._where
        with where.site(write=False) as site:
            outlines = zones.outlines(site, private=True)
            others = select(ZoneRow.id).where(ZoneRow.private, ZoneRow.site_id != site.id)
            unplaced = (
                where.match is None and not self.somewhere_new and site.session.scalar(others)
            )
        self.somewhere_new &= where.match is None
        veil = Veil(outlines, bool(unplaced or (outlines and where.recognition.doubtful)))
        if veil.everything != self.veil.everything or zones.differ(outlines, self.veil.outlines):
            self.veil = veil
            self._on_veil(veil)


def drop_pictures(site: Site, outline: Array) -> None:
    """Those that may show a zone, whose outline is in today's frame."""
    area = shapely.Polygon(site.to_site.apply(outline))
    for key, x, y, yaw in site.session.execute(
        select(SceneRow.id, SceneRow.x, SceneRow.y, SceneRow.yaw).filter_by(site_id=site.id)
    ).all():
        if area.intersects(shapely.Polygon(Pose(x, y, yaw).apply(SIGHT))):
            for kind in (SnapshotRow, EmbeddingRow):
                site.session.execute(delete(kind).filter_by(id=key))
    for place in site.rows(PlaceRow):
        if area.distance(shapely.Point(place.pose.xy)) < AROUND:
            site.session.execute(delete(ViewRow).filter_by(place_id=place.id))
