"""Scenes, facts and events, rooms, keep-out zones, and a full-text index of everything."""

import json

import sqlalchemy as sa
from alembic import op

from evolife.memory.terms import terms

revision = "0002"
down_revision = "0001"

INDEXED = {  # for each table, its plain indexes and what its full-text index can filter by
    "places": (["seen_at"], []),
    "things": (["seen_at", "x"], ["room_id"]),
    "facts": (["seen_at"], []),
    "scenes": (["seen_at", "x"], ["room_id"]),
    "events": (["seen_at", "kind"], ["room_id", "kind"]),
}


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _entries(name: str, *columns: sa.Column) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), nullable=False),
        *_required(sa.Float, "seen_at"),
        *columns,
        *_required(sa.String, "terms"),
        sqlite_autoincrement=True,
    )


def _add(table: str, kind: type[sa.types.TypeEngine], *names: str) -> None:
    for name in names:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default="0"))


def upgrade() -> None:
    _add("places", sa.String, "terms")
    _add("views", sa.Float, "taken_at")
    _add("things", sa.String, "terms", "detected_as")
    _add("things", sa.Float, "x", "y", "new_since")
    _add("things", sa.Boolean, "portable")
    op.add_column("things", sa.Column("room_id", sa.Integer))
    op.drop_index("ix_places_site_id")
    _fill_new_columns()
    _entries(
        "facts",
        *_required(sa.String, "subject", "relation", "value"),
        sa.Column("thing_id", sa.Integer, sa.ForeignKey("things.id"), index=True),
    )
    _entries(
        "scenes",
        *_required(sa.Float, "x", "y", "yaw"),
        *_required(sa.String, "caption"),
        *_required(sa.JSON, "objects"),
        sa.Column("thing_ids", sa.JSON),
        sa.Column("room_id", sa.Integer),
    )
    scene = sa.ForeignKey("scenes.id", ondelete="CASCADE")
    op.create_table(
        "snapshots",
        sa.Column("id", sa.Integer, scene, primary_key=True),
        *_required(sa.LargeBinary, "jpeg"),
    )
    _entries(
        "events",
        *_required(sa.Float, "x", "y", "yaw"),
        *_required(sa.String, "kind", "subject", "detail", "outcome"),
        sa.Column("thing_id", sa.Integer),
        sa.Column("room_id", sa.Integer),
    )
    op.create_table(
        "zones",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("site_id", sa.Integer, sa.ForeignKey("sites.id"), nullable=False),
        *_required(sa.Float, "seen_at"),
        *_required(sa.String, "name"),
        *_required(sa.JSON, "outline"),
    )
    for table, (columns, filters) in INDEXED.items():
        for column in columns:
            op.create_index(f"{table}_by_{column}", table, ["site_id", column])
        _index_text(table, ["terms", "site_id", *filters])


def _fill_new_columns() -> None:
    run = op.get_bind().exec_driver_sql
    run("UPDATE views SET taken_at = (SELECT seen_at FROM places WHERE id = place_id)")
    for key, label, description in run("SELECT id, label, description FROM places").all():
        run("UPDATE places SET terms = ? WHERE id = ?", (terms([label], description), key))
    for key, label, text in run("SELECT id, label, shape FROM things").all():
        shape = json.loads(text)
        xs, ys = zip(*shape["outline"], strict=True)
        longest = max(max(xs) - min(xs), max(ys) - min(ys), shape["top"] - shape["bottom"])
        run(
            "UPDATE things SET terms = ?, detected_as = label, x = ?, y = ?, portable = ? "
            "WHERE id = ?",
            (terms([label]), (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, longest < 0.8, key),
        )


def _index_text(table: str, columns: list[str]) -> None:
    index, names = f"{table}_text", ", ".join(columns)
    new, old = (", ".join(f"{age}.{name}" for name in ["id", *columns]) for age in ("new", "old"))
    add = f"INSERT INTO {index} (rowid, {names}) VALUES ({new});"
    drop = f"INSERT INTO {index} ({index}, rowid, {names}) VALUES ('delete', {old});"
    # `terms` is already split into words, in any script, so the tokenizer only finds the spaces.
    options = f"content={table}, content_rowid=id, tokenize=ascii, detail=column, columnsize=0"
    op.execute(f"CREATE VIRTUAL TABLE {index} USING fts5({names}, {options})")
    op.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    op.execute(f"CREATE TRIGGER {table}_added AFTER INSERT ON {table} BEGIN {add} END")
    op.execute(f"CREATE TRIGGER {table}_dropped AFTER DELETE ON {table} BEGIN {drop} END")
    op.execute(
        f"CREATE TRIGGER {table}_changed AFTER UPDATE OF {names} ON {table} BEGIN {drop} {add} END"
    )
