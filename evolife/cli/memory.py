"""The `evolife memory` commands."""

import sys
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, confirm

from evolife.cli.exits import clear_errors, plain
from evolife.cli.options import ROBOT_MEMORY, Json, MemoryFile
from evolife.errors import InputError

app = Typer(no_args_is_help=True, help="See, change and back up what a robot remembers.")
InSite = Annotated[str | None, Option(help="Only in the site of this name.")]
DATE = "as 2026-12-31 or '2026-12-31 18:00', in local time"


class Store(StrEnum):
    all = "all"
    places = "places"
    objects = "objects"
    facts = "facts"
    scenes = "scenes"
    events = "events"


@app.command("list")
def list_(memory: MemoryFile = ROBOT_MEMORY, site: InSite = None, as_json: Json = False) -> None:
    """Each site, with its places, its rules and how much else it holds."""
    with clear_errors():
        from evolife.cli.listing import show_sites
        from evolife.memory.archive import Archive

        with Archive(memory) as archive:
            show_sites(archive, site, as_json)


@app.command()
def search(
    text: Annotated[str, Argument(help='Such as "mug". With none, the newest.')] = "",
    memory: MemoryFile = ROBOT_MEMORY,
    site: InSite = None,
    store: Annotated[Store, Option(help="facts includes rules.")] = Store.all,
    room: Annotated[str, Option(help="Only in the place of this name.")] = "",
    since: Annotated[str | None, Option(help=f"Only from this date on, {DATE}.")] = None,
    limit: Annotated[int, Option(min=1, max=1000, help="From each store of each site.")] = 10,
    meaning_model: Annotated[
        str | None, Option(help="For synonyms: a hub name, a folder, or empty. By default MiniLM.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Search places, objects, facts, rules, scenes and events, as the robot does."""
    with clear_errors():
        from evolife.cli.listing import show_matches
        from evolife.memory.archive import Archive
        from evolife.memory.records import Query

        query = Query(text, store.value, room, _moment(since) if since else 0.0, limit)
        with Archive(memory) as archive:
            show_matches(archive, site, query, meaning_model, as_json)


@app.command()
def rename(old: str, new: str, memory: MemoryFile = ROBOT_MEMORY, site: InSite = None) -> None:
    """Give a place or a site another name."""
    with clear_errors():
        from evolife.memory.archive import Archive

        with Archive(memory, "edit") as archive:
            print(plain(f'The {archive.rename(old, new, site)} "{old}" is now "{new}".'))


@app.command()
def forget(
    memory: MemoryFile = ROBOT_MEMORY,
    place: Annotated[str | None, Option(help="A place, with its scenes and dialogue.")] = None,
    before: Annotated[str | None, Option(help=f"Everything before a date, {DATE}.")] = None,
    entry: Annotated[str | None, Option("--id", help="One entry, such as O12.")] = None,
    site: Annotated[
        str | None, Option(help="A whole site. With --place or --before, only in this site.")
    ] = None,
    keep_places: Annotated[bool, Option(help="With --before: keep maps and places.")] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask first, at a terminal.")] = False,
) -> None:
    """Delete for good, pictures included."""
    with clear_errors():
        from evolife.memory.archive import Archive

        chosen = [one for one in (place, before, entry) if one is not None]
        if len(chosen) > 1 or (not chosen and site is None):
            raise InputError("Say what to forget, with one of --place, --site, --before and --id.")
        if entry is not None and site is not None:
            raise InputError("An id is unique in the whole memory. Leave out --site.")
        if keep_places and before is None:
            raise InputError("--keep-places goes with --before.")
        moment = 0.0 if before is None else _moment(before)
        what = plain(f"everything before {before}" if before else f'"{[*chosen, site][0]}"')
        with Archive(memory, "edit") as archive:
            if not yes and sys.stdin.isatty():
                confirm(f"Forget {what} for good?", abort=True)
            if before is not None:
                what = f"{archive.forget_before(moment, site, keep_places)} entries"
            elif place is not None:
                archive.forget_place(place, site)
            elif entry is not None:
                archive.forget_entry(entry)
            elif site is not None:
                archive.forget_site(site)
        print(f"Forgot {what}.")


@app.command()
def backup(
    out: Annotated[Path, Argument(help="A new file.")], memory: MemoryFile = ROBOT_MEMORY
) -> None:
    """Copy the memory as it is at one moment. The robot may be running."""
    with clear_errors():
        from evolife.memory.archive import Archive

        with Archive(memory, "copy") as archive:
            archive.back_up(out)
        print(plain(f"Backed up to {out}."))


@app.command()
def export(
    out: Annotated[Path | None, Argument(help="A new file. By default, standard output.")] = None,
    memory: MemoryFile = ROBOT_MEMORY,
    site: InSite = None,
    pictures: Annotated[bool, Option(help="Include the pictures, in base64.")] = False,
) -> None:
    """Write everything as JSON."""
    with clear_errors():
        from evolife.memory import exporting
        from evolife.memory.archive import Archive, new_file

        with Archive(memory) as archive, archive.sites(site) as sites:
            if out is None:
                exporting.export(sites, archive.skills, sys.stdout, pictures)
                sys.stdout.flush()
                return
            with new_file(out) as draft, draft.open("w", encoding="utf-8") as file:
                exporting.export(sites, archive.skills, file, pictures)


def _moment(text: str) -> float:
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f'"{text}" is not a date. Write it {DATE}.') from None
