"""The tables. Every pose is in its site's frame. A change here needs a migration."""

import cv2
import numpy as np
from sqlalchemy import JSON, Float, ForeignKey, Index
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.perception.objects import Body

NEVER_REUSE_IDS = {"sqlite_autoincrement": True}  # a planner may still hold a deleted row's id


class Row(DeclarativeBase):
    type_annotation_map = {float: Float}
    id: Mapped[int] = mapped_column(primary_key=True)


class Posed:
    x: Mapped[float]
    y: Mapped[float]
    yaw: Mapped[float]

    @property
    def pose(self) -> Pose:
        return Pose(self.x, self.y, self.yaw)

    def put(self, pose: Pose) -> None:
        self.x, self.y, self.yaw = pose.x, pose.y, pose.yaw


class SiteRow(Posed, Row):
    """One floor of one building. The pose is the origin of its map."""

    __tablename__ = "sites"
    __table_args__ = NEVER_REUSE_IDS
    name: Mapped[str]
    seen_at: Mapped[float]
    resolution: Mapped[float]
    png: Mapped[bytes] = mapped_column(deferred=True)  # 0 free, 100 occupied, 255 unknown

    @property
    def grid(self) -> Grid:
        cells = cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE)
        return Grid(cells.view(np.int8), self.resolution, self.pose)

    def draw(self, grid: Grid) -> None:
        self.png = cv2.imencode(".png", grid.cells.view(np.uint8))[1].tobytes()
        self.resolution = grid.resolution
        self.put(grid.origin)


class ThingRow(Row):
    __tablename__ = "things"
    __table_args__ = (Index("things_by_label", "site_id", "label"), NEVER_REUSE_IDS)
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.id"))
    label: Mapped[str]
    shape: Mapped[dict] = mapped_column(JSON)
    seen_at: Mapped[float]
    missing: Mapped[bool] = mapped_column(default=False)

    @property
    def body(self) -> Body:
        shape = self.shape
        outline, spot = np.array(shape["outline"]), np.array(shape["spot"])
        return Body(outline, shape["bottom"], shape["top"], spot, Pose(*shape["seen_from"]))

    def fill(self, body: Body) -> None:
        self.shape = {
            "outline": body.outline.round(3).tolist(),
            "bottom": body.bottom,
            "top": body.top,
            "spot": body.spot.round(3).tolist(),
            "seen_from": [body.seen_from.x, body.seen_from.y, body.seen_from.yaw],
        }


class PlaceRow(Posed, Row):
    __tablename__ = "places"
    __table_args__ = NEVER_REUSE_IDS
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.id"), index=True)
    label: Mapped[str]
    description: Mapped[str]
    seen_at: Mapped[float]
    sign_pixels: Mapped[int | None]  # how large the sign that named it appeared, if one did
    thing_id: Mapped[int | None] = mapped_column(ForeignKey("things.id"))
    views: Mapped[list["ViewRow"]] = relationship(cascade="all, delete", order_by="ViewRow.id")
    dialogue: Mapped[list["ExchangeRow"]] = relationship(
        cascade="all, delete", order_by="ExchangeRow.id", lazy="selectin"
    )


class ViewRow(Row):
    __tablename__ = "views"
    place_id: Mapped[int] = mapped_column(ForeignKey("places.id"), index=True)
    jpeg: Mapped[bytes]


class ExchangeRow(Row):
    __tablename__ = "exchanges"
    place_id: Mapped[int] = mapped_column(ForeignKey("places.id"), index=True)
    question: Mapped[str]
    answer: Mapped[str]
    said_at: Mapped[float]
