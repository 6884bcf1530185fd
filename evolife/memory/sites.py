"""Whole sites, each in its own frame: finding, adding and reading them."""

import time
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from evolife.mapping.grid import Grid
from evolife.mapping.matching import Matcher
from evolife.memory.database import Database
from evolife.memory.recall import news
from evolife.memory.records import Place, Thing
from evolife.memory.schema import SiteRow
from evolife.memory.site import Site
from evolife.words import name_key

UNNAMED = "Site of "


@dataclass(frozen=True)
class SavedSite:
    name: str
    grid: Grid
    places: list[Place]
    things: list[Thing]


def all_sites(session: Session) -> list[SiteRow]:
    """The most recently visited first."""
    return list(session.scalars(select(SiteRow).order_by(SiteRow.seen_at.desc())))


def find_site(session: Session, name: str) -> SiteRow | None:
    return next((row for row in all_sites(session) if name_key(row.name) == name_key(name)), None)


def name_by_date(now: float) -> str:
    return UNNAMED + time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(now))


def matcher_of(row: SiteRow) -> Matcher:
    """Two sites that people have named are two floors, however alike their maps."""
    return Matcher(row.grid, distinct=not row.name.startswith(UNNAMED))


def add_site(session: Session, name: str, grid: Grid, now: float) -> int:
    """A name that is taken gets a number."""
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    row = SiteRow(name=next(one for one in names if not find_site(session, one)), seen_at=now)
    row.draw(grid)
    session.add(row)
    session.flush()
    return row.id


def read_sites(path: Path) -> list[SavedSite]:
    with closing(Database(path, "read")) as database, database.transaction(write=False) as session:
        found = [(row, news(Site(session, row.id, row.seen_at), 0)) for row in all_sites(session)]
        return [SavedSite(row.name, row.grid, seen.places, seen.things) for row, seen in found]
