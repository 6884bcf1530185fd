"""Showing a memory in the terminal, or as JSON. Positions are in each site's own frame."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from evolife.agent import wording
from evolife.cli.exits import plain
from evolife.config import Config
from evolife.errors import InputError
from evolife.geometry import Array, Pose
from evolife.mapping.grid import FREE
from evolife.memory import places, zones
from evolife.memory.archive import Archive
from evolife.memory.exporting import counts
from evolife.memory.meaning import load_meaning
from evolife.memory.recall import recall
from evolife.memory.records import Query, Recollection
from evolife.memory.rules import rules
from evolife.memory.schema import EventRow, PlaceRow

Record = dict[str, Any]
COLUMNS = ("id", "what", "x", "y", "when", "certainty")


def show_sites(archive: Archive, name: str | None, as_json: bool) -> None:
    shown: list[Record] = []
    with archive.sites(name) as sites:
        for row, site in sites:
            spots = [places.as_place(site, place) for place in site.rows(PlaceRow)]
            entries = list(_entries(Recollection(site.now, places=spots, rules=rules(site))))
            for zone in zones.rows(site):
                corners = " ".join(f"{x:.2f},{y:.2f}" for x, y in zone.outline)
                rule = "No pictures of" if zone.private else "Keep out of"
                entries.append(_entry("", f"{rule} {zone.name}: {corners}", None, zone.seen_at, 1))
            for pane in site.rows(EventRow, EventRow.kind == "glass"):
                entries.append(_entry(f"E{pane.id}", "Glass", pane.pose.xy, pane.seen_at, 1))
            held = {"site": row.name, "when": _date(row.seen_at), "counts": counts(site)}
            shown.append(held | {"entries": entries})
    if as_json:
        print(json.dumps(shown))
        return
    for one in shown:
        held_text = ", ".join(f"{count} {noun}" for noun, count in one["counts"].items())
        _print(f"{one['site']}: {held_text}", COLUMNS, one["entries"])
    print("" if shown else "The memory is empty.", end="" if shown else "\n")


def show_matches(
    archive: Archive, name: str | None, query: Query, model: str | None, as_json: bool
) -> None:
    meaning = load_meaning(Config().meaning_model if model is None else model)
    with archive.sites(name) as sites:
        sites = [
            (row, site) for row, site in sites if not query.room or places.named(site, query.room)
        ]
        if query.room and not sites:
            raise InputError(f'There is no place named "{query.room}".')
        found = [(row.name, list(_entries(recall(s, query, Pose(), meaning)))) for row, s in sites]
    if as_json:
        print(json.dumps([{"site": site} | entry for site, entries in found for entry in entries]))
    elif not any(entries for _, entries in found):
        print("Nothing matches.")
    else:
        for site_name, entries in found:
            if entries:
                _print(site_name, COLUMNS, entries)


def show_maps(archive: Archive, as_json: bool) -> None:
    with archive.sites(None) as sites:
        shown = [
            {
                "name": row.name,
                "columns": grid.cells.shape[1],
                "rows": grid.cells.shape[0],
                "resolution": grid.resolution,
                "square_metres": round(int((grid.cells == FREE).sum()) * grid.resolution**2),
                "when": _date(row.seen_at),
            }
            for row, _ in sites
            for grid in [row.grid]
        ]
    if as_json:
        print(json.dumps(shown))
    elif shown:
        _print("", list(shown[0]), shown)
    else:
        print("The memory holds no maps.")


def _entries(found: Recollection) -> Iterator[Record]:
    for p in found.places:
        yield _entry(f"P{p.id}", p.label, p.pose.xy, p.seen_at, p.certainty)
    for t in found.things:
        what = f"{t.label}, {t.where}" if t.where else t.label
        yield _entry(f"O{t.id}", what, t.body.centre, t.seen_at, t.certainty)
    for f in found.facts:
        yield _entry(f"F{f.id}", wording.fact_text(f), None, f.told_at, f.certainty)
    for r in found.rules:
        yield _entry(f"R{r.id}", wording.rule_text(r), None, r.learned_at, r.certainty)
    for s in found.scenes:
        what = f"{s.caption} Taken {s.where}." if s.where else s.caption
        yield _entry(f"S{s.id}", what, s.pose.xy, s.seen_at, s.certainty)
    for e in found.events:
        yield _entry(f"E{e.id}", wording.event_text(e), e.pose.xy, e.at, 1.0)


def _entry(handle: str, what: str, point: Array | None, at: float, certainty: float) -> Record:
    x, y = (None, None) if point is None else (point.round(2) + 0.0).tolist()
    return dict(zip(COLUMNS, (handle, what, x, y, _date(at), round(certainty, 2)), strict=True))


def _date(at: float) -> str:
    return datetime.fromtimestamp(at).isoformat(" ", "minutes")


def _print(title: str, columns: Sequence[str], records: Sequence[Record]) -> None:
    table = Table(box=None)
    for name in columns:
        table.add_column(
            name.replace("_", " "), no_wrap=name not in ("what", "name"), overflow="fold"
        )
    for record in records:
        table.add_row(*(Text("" if record[c] is None else plain(str(record[c]))) for c in columns))
    console = Console()
    if title:
        console.print(Text(plain(title), "bold"), soft_wrap=True)
    if records:
        console.print(table)
