"""A memory file as its owner uses it, whether or not a robot is running on it."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy.orm import Session

from evolife.errors import InputError
from evolife.geometry import Array, Pose
from evolife.mapping.grid import Grid
from evolife.memory import facts, forgetting, places, zones
from evolife.memory.database import Database, Use
from evolife.memory.records import Fact
from evolife.memory.schema import PlaceRow, SiteRow
from evolife.memory.site import Site
from evolife.memory.sites import add_site, all_sites, find_site
from evolife.memory.skills import SkillStore
from evolife.memory.terms import terms
from evolife.words import printable

LONGEST_NAME = 200


class Archive:
    """Use it in a `with` block. A site's name of None means every site."""

    def __init__(self, path: Path, use: Use = "read", create: bool = False) -> None:
        path = path.expanduser()
        if not create and not path.exists():
            raise InputError(f"There is no memory file {path}. Name one with --memory.")
        self.database = Database(path, use)
        self.skills = SkillStore(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    @contextmanager
    def sites(self, name: str | None, write: bool = False) -> Iterator[list[tuple[SiteRow, Site]]]:
        with self.database.transaction(write) as session:
            rows = all_sites(session) if name is None else [_site_named(session, name)]
            yield [(row, Site(session, row.id, time.time())) for row in rows]

    def add_site(self, name: str, grid: Grid) -> None:
        with self.database.transaction() as session:
            add_site(session, _new_site_name(session, name), grid, time.time())

    def rename(self, old: str, new: str, site_name: str | None) -> str:
        """Renames the one site or place that is called `old`, and says which it was."""
        with self.sites(site_name, write=True) as sites:
            own = sites[0][1].session if sites and site_name is None else None
            if own and (row := find_site(own, old)):
                if any(places.named(site, old) for _, site in sites):
                    raise InputError(
                        f'"{old}" names a site and a place. Rename the place first, with --site.'
                    )
                row.name = _new_site_name(own, new, row)
                return "site"
            site, found = _place_named(sites, old)
            pose = found[0].pose
            facts.tell(site, Fact(old, "name", check_name(new)), correction=False, pose=pose)
            return "place"

    def keep_out(self, site_name: str, name: str, outline: Array) -> None:
        with self.sites(site_name, write=True) as [(row, site)]:
            if len(outline) and not row.grid.contains(outline).any():
                raise InputError(f'No corner lies on the map of "{row.name}". They are in metres.')
            zones.draw(site, check_name(name), outline)

    def forget_place(self, name: str, site_name: str | None) -> None:
        with self.sites(site_name, write=True) as sites:
            site, rows = _place_named(sites, name)
            for row in rows:
                forgetting.forget(site, f"P{row.id}")
        forgetting.scrub(self.database)

    def forget_entry(self, handle: str) -> None:
        letter, key = forgetting.parse_handle(handle, "POFRSE")
        with self.database.transaction() as session:
            row = session.get(forgetting.KINDS["E" if letter == "R" else letter], key)
            if row is None:
                raise InputError(f"The memory holds no {letter}{key}.")
            forgetting.forget(Site(session, row.site_id, time.time(), Pose()), handle)
        forgetting.scrub(self.database)

    def forget_site(self, name: str) -> None:
        self.database.keep_robots_out()  # one may be standing in it
        with self.sites(name, write=True) as [(row, site)]:
            forgetting.forget_site(site.session, row.id)
        forgetting.scrub(self.database)

    def forget_before(self, moment: float, site_name: str | None, keep_places: bool) -> int:
        with self.sites(site_name, write=True) as sites:
            count = sum(forgetting.forget_before(site, moment, keep_places) for _, site in sites)
            unused = [(row, s) for row, s in sites if row.seen_at < moment and not keep_places]
            unused = [(row, s) for row, s in unused if not (s.rows(PlaceRow) or zones.rows(s))]
            if unused:
                self.database.keep_robots_out()
            for row, site in unused:
                forgetting.forget_site(site.session, row.id)
        forgetting.scrub(self.database)
        return count + len(unused)

    def back_up(self, out: Path) -> None:
        with new_file(out) as draft, self.database.raw() as raw:
            raw.execute("VACUUM INTO ?", [str(draft)])


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A private draft, which gets its name only when it is whole."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and was left as it is. Name a new file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (draft := Path(folder, "draft")).touch(0o600)
            yield draft
            draft.rename(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if not terms([name]) or len(name) > LONGEST_NAME or not all(map(printable, name)):
        raise InputError(f"A name needs a word, and at most {LONGEST_NAME} printable characters.")
    return name


def _new_site_name(session: Session, name: str, own: SiteRow | None = None) -> str:
    if find_site(session, name) not in (None, own):
        raise InputError(f'There is already a site named "{name}". Rename or forget it first.')
    return check_name(name)


def _site_named(session: Session, name: str) -> SiteRow:
    if row := find_site(session, name):
        return row
    known = ", ".join(f'"{row.name}"' for row in all_sites(session)[:10]) or "none"
    raise InputError(f'There is no site named "{name}". The memory holds: {known}.')


def _place_named(sites: list[tuple[SiteRow, Site]], name: str) -> tuple[Site, list[PlaceRow]]:
    """A room with two doors is two places of one name."""
    found = [(row, site, named) for row, site in sites if (named := places.named(site, name))]
    if not found:
        raise InputError(f'Nothing is named "{name}". `evolife memory list` shows the names.')
    if len(found) > 1:
        names = ", ".join(f'"{row.name}"' for row, _, _ in found)
        raise InputError(f'"{name}" is a place in several sites: {names}. Choose one with --site.')
    return found[0][1:]
