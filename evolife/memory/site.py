"""One site's entries during one transaction, as seen from today's map frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, bindparam, column, select, table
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
IS_ROOM = PlaceRow.thing_id.is_(None) & (PlaceRow.label != START)  # it names floor, not an object
LABEL = select(PlaceRow.label).filter_by(id=bindparam("id"))


@dataclass(frozen=True)
class Site:
    session: Session
    id: int
    now: float
    to_site: Pose = Pose()
    woke_at: float = 0.0
    steady_since: float = 0.0  # `to_site` and today's frame have not shifted since

    @cached_property
    def to_map(self) -> Pose:
        return self.to_site.inverse()

    def add(self, row: E) -> E:
        row.site_id, row.seen_at = self.id, self.now
        self.session.add(row)
        return row

    def rows(self, kind: type[E], *conditions: Condition) -> list[E]:
        """The oldest first."""
        return self.run(select(kind).where(kind.site_id == self.id, *conditions))

    def run(self, query: Select, **values: Any) -> list[Any]:
        """The oldest first. The query's parameter `site` is this one."""
        rows = self.session.scalars(query, {"site": self.id, **values})
        return sorted(rows, key=lambda row: row.id)

    def near(self, query: Select, point: Array, reach: float, **values: Any) -> list[Any]:
        """Those that a query from `nearby` finds in a square of the site's frame, oldest first."""
        x, y = map(float, point[:2])
        square = {"left": x - reach, "right": x + reach, "low": y - reach, "high": y + reach}
        return self.run(query, **square, **values)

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
        values: dict[str, Any] = {"since": since or -math.inf, "first": 0, "limit": limit or -1}
        if since:
            earliest = select(kind.id).where(kind.site_id == self.id, kind.seen_at >= since)
            if not self.session.scalar(earliest.limit(1)):
                return []
            if kind.noun in ("scene", "event"):  # these never change, so their ids are in order
                ordered = earliest.order_by(kind.seen_at, kind.id)
                values["first"] = self.session.scalar(ordered.limit(1))
        scope = " AND ".join(
            f"{field}:({' OR '.join(map(str, values))})"
            for field, values in {"site_id": [self.id], **filters}.items()
            if values
        )
        found: dict[int, E] = {}
        for match in [f"{scope} AND terms:({e})" for e in expressions(text)] if text else [scope]:
            if limit is None or len(found) < limit:
                rows = self.session.scalars(_matching(kind, conditions), values | {"match": match})
                found.update({row.id: row for row in rows})
        return list(found.values())[:limit]

    def in_room(self, room_id: int | None) -> str:
        label = room_id and self.session.scalar(LABEL, {"id": room_id})
        return f"in {label}" if label else ""

    def certainty(self, seen_at: float, half_life_days: float) -> float:
        left = 0.5 ** (max(self.now - seen_at, 0) / DAY / half_life_days)
        return LEAST_CERTAINTY + (1 - LEAST_CERTAINTY) * left


def nearby(kind: Any, *conditions: Condition) -> Select:
    """A query for `Site.near`. Build it once: that takes longer than running it."""
    across = kind.x.between(bindparam("left"), bindparam("right"))
    up = kind.y.between(bindparam("low"), bindparam("high"))
    return select(kind).where(kind.site_id == bindparam("site"), across, up, *conditions)


@lru_cache
def _matching(kind: type[Entry], conditions: tuple[Condition, ...]) -> Select:
    name = f"{kind.__tablename__}_text"
    index = table(name, column("rowid"), column(name))
    return (
        select(kind)
        .join(index, index.c.rowid == kind.id)
        .where(index.c[name].match(bindparam("match")), index.c.rowid >= bindparam("first"))
        .where(kind.seen_at + 0 >= bindparam("since"), *conditions)  # the sum keeps SQLite on FTS
        .order_by(index.c.rowid.desc())
        .limit(bindparam("limit"))
    )
