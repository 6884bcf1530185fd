"""Sites with their maps, places with their views and dialogue, and objects."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _table(name: str, *columns: sa.Column, **options: bool) -> None:
    op.create_table(name, sa.Column("id", sa.Integer, primary_key=True), *columns, **options)


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _owner(name: str, table: str, index: bool = True) -> sa.Column:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.id"), nullable=False, index=index)


def upgrade() -> None:
    _table(
        "sites",
        *_required(sa.String, "name"),
        *_required(sa.Float, "seen_at", "resolution", "x", "y", "yaw"),
        *_required(sa.LargeBinary, "png"),
        sqlite_autoincrement=True,
    )
    _table(
        "things",
        _owner("site_id", "sites", index=False),
        *_required(sa.String, "label"),
        *_required(sa.JSON, "shape"),
        *_required(sa.Float, "seen_at"),
        *_required(sa.Boolean, "missing"),
        sqlite_autoincrement=True,
    )
    op.create_index("things_by_label", "things", ["site_id", "label"])
    _table(
        "places",
        _owner("site_id", "sites"),
        *_required(sa.String, "label", "description"),
        *_required(sa.Float, "seen_at", "x", "y", "yaw"),
        sa.Column("sign_pixels", sa.Integer),
        sa.Column("thing_id", sa.Integer, sa.ForeignKey("things.id")),
        sqlite_autoincrement=True,
    )
    _table("views", _owner("place_id", "places"), *_required(sa.LargeBinary, "jpeg"))
    _table(
        "exchanges",
        _owner("place_id", "places"),
        *_required(sa.String, "question", "answer"),
        *_required(sa.Float, "said_at"),
    )
