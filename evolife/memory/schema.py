"""The tables. Every pose is in its site's frame. A change here needs a migration."""

from typing import ClassVar

import cv2
import numpy as np
from sqlalchemy import JSON, Float, ForeignKey, Index
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from evolife.geometry import Pose
from evolife.mapping.grid import OCCUPIED, SHUT, Grid
from evolife.perception.objects import Body
from evolife.perception.votes import Votes

NEVER_REUSE_IDS = {"sqlite_autoincrement": True}  # a planner may still hold a deleted row's id
PORTABLE = 0.8  # metres: a thing with no longer side is one that people carry about


def _indexes(table: str, *keys: str) -> tuple:
    columns = (key.split() for key in keys)
    indexes = (Index(f"{table}_by_{'_'.join(names)}", "site_id", *names) for names in columns)
    return *indexes, NEVER_REUSE_IDS


class DamagedValue(Exception):
    pass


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

    def move(self, transform: Pose) -> None:
        self.put(transform @ self.pose)


class Raster(Posed):
    """A grid. The pose is its origin."""

    resolution: Mapped[float]
    png: Mapped[bytes] = mapped_column(deferred=True)  # of the cells, as unsigned bytes

    @property
    def drawn(self) -> Grid:
        cells = cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE)
        if cells is None:
            raise DamagedValue
        return Grid(cells.view(np.int8), self.resolution, self.pose)

    def draw(self, grid: Grid) -> None:
        self.png = cv2.imencode(".png", grid.cells.view(np.uint8))[1].tobytes()
        self.resolution = grid.resolution
        self.put(grid.origin)


class SiteRow(Raster, Row):
    """One floor of one building, with its map."""

    __tablename__ = "sites"
    __table_args__ = NEVER_REUSE_IDS
    name: Mapped[str]
    seen_at: Mapped[float]

    @property
    def grid(self) -> Grid:
        """With only free, occupied and unknown cells."""
        grid = self.drawn
        grid.cells[grid.cells == SHUT] = OCCUPIED
        return grid


class FloorRow(Raster, Row):
    """Where the camera has seen floor in a site, and where drops."""

    __tablename__ = "floors"
    id: Mapped[int] = mapped_column(ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True)


class Entry(Row):
    """What a site holds. Triggers keep `terms` in the full-text table <name>_text."""

    __abstract__ = True
    noun: ClassVar[str]  # its handle starts with the same letter
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.id"))
    seen_at: Mapped[float]
    terms: Mapped[str] = mapped_column(deferred=True)


class PlaceRow(Posed, Entry):
    __tablename__, noun = "places", "place"
    __table_args__ = _indexes("places", "seen_at")
    label: Mapped[str]
    description: Mapped[str]
    sign_pixels: Mapped[int | None]  # how large the sign that named it appeared, if one did
    thing_id: Mapped[int | None] = mapped_column(ForeignKey("things.id"))
    views: Mapped[list["ViewRow"]] = relationship(cascade="all, delete", order_by="ViewRow.id")
    dialogue: Mapped[list["ExchangeRow"]] = relationship(
        cascade="all, delete", order_by="ExchangeRow.id", lazy="selectin"
    )


class ViewRow(Row):
    __tablename__ = "views"
    place_id: Mapped[int] = mapped_column(ForeignKey("places.id"), index=True)
    taken_at: Mapped[float]
    jpeg: Mapped[bytes]


class ExchangeRow(Row):
    __tablename__ = "exchanges"
    place_id: Mapped[int] = mapped_column(ForeignKey("places.id"), index=True)
    question: Mapped[str]
    answer: Mapped[str]
    said_at: Mapped[float]


class ThingRow(Entry):
    """An object at one spot. When it moves, it gets a new row and this one stays as history."""

    __tablename__, noun = "things", "object"
    __table_args__ = _indexes("things", "label", "seen_at", "x y")
    label: Mapped[str]
    detected_as: Mapped[str]  # the label, unless someone has corrected that
    shape: Mapped[dict] = mapped_column(JSON)
    x: Mapped[float]
    y: Mapped[float]
    portable: Mapped[bool]
    missing: Mapped[bool] = mapped_column(default=False)
    new_since: Mapped[float]  # one like it that was last seen before this may be the same one
    sightings: Mapped[float] = mapped_column(server_default="10")
    rivals: Mapped[float] = mapped_column(server_default="0")
    detector_confidence: Mapped[float] = mapped_column(server_default="1")
    room_id: Mapped[int | None]

    @property
    def body(self) -> Body:
        shape = self.shape
        outline, spot = np.array(shape["outline"]), np.array(shape["spot"])
        errors = {key: shape[key] for key in ("error", "margin") if key in shape}
        seen_from = Pose(*shape["seen_from"])
        return Body(outline, shape["bottom"], shape["top"], spot, seen_from, **errors)

    @property
    def votes(self) -> Votes:
        return Votes(self.sightings, self.rivals, self.detector_confidence)

    def count(self, votes: Votes) -> None:
        self.sightings, self.rivals = votes.sightings, votes.rivals
        self.detector_confidence = votes.detector

    def fill(self, body: Body) -> None:
        self.shape = {
            "outline": body.outline.round(3).tolist(),
            "bottom": body.bottom,
            "top": body.top,
            "spot": body.spot.round(3).tolist(),
            "seen_from": [body.seen_from.x, body.seen_from.y, body.seen_from.yaw],
            "error": round(body.error, 3),
            "margin": body.margin,
        }
        self.x, self.y = body.centre.tolist()
        self.portable = bool(max(*np.ptp(body.outline, axis=0), body.top - body.bottom) < PORTABLE)

    def move(self, transform: Pose) -> None:
        self.fill(self.body.moved(transform))


class FactRow(Entry):
    """What holds now. What was said before stays in the events."""

    __tablename__, noun = "facts", "fact"
    __table_args__ = _indexes("facts", "seen_at")
    subject: Mapped[str]
    relation: Mapped[str]
    value: Mapped[str]
    thing_id: Mapped[int | None] = mapped_column(ForeignKey("things.id"), index=True)


class SceneRow(Posed, Entry):
    __tablename__, noun = "scenes", "scene"
    __table_args__ = _indexes("scenes", "seen_at", "x y")
    caption: Mapped[str]
    objects: Mapped[list[str]] = mapped_column(JSON)
    thing_ids: Mapped[list[int] | None] = mapped_column(JSON)  # None if a planner chose the view
    room_id: Mapped[int | None]


class SnapshotRow(Row):
    __tablename__ = "snapshots"
    id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True)
    jpeg: Mapped[bytes]


class EmbeddingRow(Row):
    __tablename__ = "embeddings"
    id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"), primary_key=True)
    model: Mapped[str]
    vector: Mapped[bytes]  # half floats, little-endian


class EventRow(Posed, Entry):
    __tablename__, noun = "events", "event"
    __table_args__ = _indexes("events", "seen_at", "kind")
    kind: Mapped[str]
    subject: Mapped[str]
    detail: Mapped[str]
    outcome: Mapped[str]
    thing_id: Mapped[int | None]
    room_id: Mapped[int | None]


class ZoneRow(Row):
    """Floor that the robot must keep out of or, if it is private, take no picture of."""

    __tablename__ = "zones"
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.id"))
    seen_at: Mapped[float]
    name: Mapped[str]
    outline: Mapped[list[list[float]]] = mapped_column(JSON)
    private: Mapped[bool] = mapped_column(server_default="0")

    def move(self, transform: Pose) -> None:
        self.outline = transform.apply(self.outline).tolist()


class SkillVersionRow(Row):
    __tablename__ = "skill_versions"
    at: Mapped[float]
    note: Mapped[str]
    cards: Mapped[str]  # the library, as JSON


class SkillUseRow(Row):
    __tablename__ = "skill_uses"
    name: Mapped[str] = mapped_column(unique=True)
    done: Mapped[int]
    handed_back: Mapped[int]
    failed: Mapped[int]


LOCATED = (PlaceRow, ThingRow, SceneRow, EventRow)
