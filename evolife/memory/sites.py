"""Reading whole sites out of a memory file, each in its own frame."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.memory.database import open_database
from evolife.memory.records import Place, Thing
from evolife.memory.schema import SiteRow
from evolife.memory.store import SiteStore


@dataclass(frozen=True)
class Site:
    name: str
    grid: Grid
    places: list[Place]
    things: list[Thing]


def read_sites(path: Path) -> list[Site]:
    """The most recently visited first."""
    engine, sites = open_database(path), []
    with Session(engine) as session:
        for row in session.scalars(select(SiteRow).order_by(SiteRow.seen_at.desc())).all():
            store = SiteStore(session, row.id, Pose(), now=0.0)
            sites.append(Site(row.name, row.grid, store.places(), store.things()))
    engine.dispose()
    return sites
