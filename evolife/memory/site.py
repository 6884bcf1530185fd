"""One site's entries during one transaction, as seen from today's map frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, column, select, table
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.geometry import Array, Pose
from evolife.memory.records import START
from evolife.memory.schema import Entry, PlaceRow
from evolife.memory.terms import expressions

DAY = 86400.0
LEAST_CERTAINTY = 0.15
E = TypeVar("E", bound=Entry)
Condition = ColumnElement[bool]


@dataclass(frozen=True)
class Site:
    session: Session
    id: int
    now: float
    to_site: Pose = Pose()
    woke_at: float = 0.0

    @property
    def to_map(self) -> Pose:
        return self.to_site.inverse()

    def add(self, row: E) -> E:
        row.site_id, row.seen_at = self.id, self.now
        self.session.add(row)
        return row

    def rows(self, kind: type[E], *conditions: Condition) -> list[E]:
        """The oldest first."""
        query = select(kind).where(kind.site_id == self.id, *conditions)
        return sorted(self.session.scalars(query), key=lambda row: row.id)

    def row(self, kind: type[E], key: int) -> E:
        row = self.session.get(kind, key)
        if row is None or row.site_id != self.id:
            name = f"{kind.noun} {kind.noun[0].upper()}{key}"
            raise Failure("not_found", f"There is no {name} here. Use recall to list them.")
        return row

    def search(
        self,
        kind: type[E],
        text: str,
        limit: int | None,
        /,
        *conditions: Condition,
        since: float = 0.0,
        **filters: Sequence[Any],
    ) -> list[E]:
        """Entries with all of the words, and then with some, the newest first of each.

        bm25 would read every match, so its time would grow with the robot's life.
        """
        name = f"{kind.__tablename__}_text"
        index = table(name, column("rowid"), column(name))
        query = select(kind).join(index, index.c.rowid == kind.id).where(*conditions)
        if since:
            earliest = select(kind.id).where(kind.site_id == self.id, kind.seen_at >= since)
            if not self.session.scalar(earliest.limit(1)):
                return []
            query = query.where(kind.seen_at + 0 >= since)  # the sum keeps SQLite on the FTS index
            if kind.noun in ("scene", "event"):  # these never change, so their ids are in order
                first = self.session.scalar(earliest.order_by(kind.seen_at, kind.id).limit(1))
                query = query.where(index.c.rowid >= first)
        scope = " AND ".join(
            f"{field}:({' OR '.join(map(str, values))})"
            for field, values in {"site_id": [self.id], **filters}.items()
            if values
        )
        found: dict[int, E] = {}
        for match in [f"{scope} AND terms:({e})" for e in expressions(text)] if text else [scope]:
            if limit is None or len(found) < limit:
                matching = query.where(index.c[name].match(match)).order_by(index.c.rowid.desc())
                found.update({row.id: row for row in self.session.scalars(matching.limit(limit))})
        return list(found.values())[:limit]

    def rooms(self, *conditions: Condition) -> list[PlaceRow]:
        """The places that name a part of the floor, and not an object."""
        return self.rows(
            PlaceRow, PlaceRow.thing_id.is_(None), PlaceRow.label != START, *conditions
        )

    def in_room(self, room_id: int | None) -> str:
        label = room_id and self.session.scalar(select(PlaceRow.label).filter_by(id=room_id))
        return f"in {label}" if label else ""

    def certainty(self, seen_at: float, half_life_days: float) -> float:
        left = 0.5 ** (max(self.now - seen_at, 0) / DAY / half_life_days)
        return LEAST_CERTAINTY + (1 - LEAST_CERTAINTY) * left


def around(kind: Any, point: Array, reach: float) -> tuple[Condition, Condition]:
    """The conditions for a square about a point of the site's frame."""
    x, y = map(float, point[:2])
    return kind.x.between(x - reach, x + reach), kind.y.between(y - reach, y + reach)
