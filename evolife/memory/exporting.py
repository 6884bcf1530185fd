"""A memory as JSON, written row by row so that any size fits."""

import base64
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any, TextIO

from sqlalchemy import func, select

from evolife.memory import schema
from evolife.memory.protocol import Skills
from evolife.memory.rules import rules
from evolife.memory.schema import PlaceRow, SceneRow, SiteRow
from evolife.memory.site import Site

FORMAT = 1
ENTRIES: tuple[Any, ...] = (PlaceRow, schema.ThingRow, schema.FactRow, SceneRow, schema.EventRow)


def counts(site: Site) -> dict[str, int]:
    queries = {f"{k.noun}s": select(func.count()).where(k.site_id == site.id) for k in ENTRIES}
    return {name: site.session.scalar(query) or 0 for name, query in queries.items()}


def export(
    sites: Iterable[tuple[SiteRow, Site]], skills: Skills, out: TextIO, pictures: bool
) -> None:
    log = skills.skill_log()
    library = asdict(replace(log, versions=[skills.skills(one.number) for one in log.versions]))
    out.write(f'{{"format": {FORMAT}, "skills": {_text(library)}, "sites": [')
    for number, (row, site) in enumerate(sites):
        grid = {"resolution": row.resolution, "origin": [row.x, row.y, row.yaw], "png": row.png}
        head = _text({"name": row.name, "seen_at": row.seen_at, "map": grid})
        out.write(f"{',' * bool(number)}\n{head[:-1]}")
        for name, records in _tables(site, pictures):
            out.write(f',\n"{name}": [')
            out.writelines(f"{',' * bool(n)}\n{_text(one)}" for n, one in enumerate(records))
            out.write("]")
        out.write("}")
    out.write("]}\n")


def _tables(site: Site, pictures: bool) -> Iterator[tuple[str, Iterable[dict]]]:
    def records(kind: Any, condition: Any) -> Iterator[dict]:
        columns = [c for c in kind.__table__.columns if c.name not in ("terms", "site_id")]
        query = select(*columns).where(condition).order_by(kind.id).execution_options(yield_per=200)
        return map(dict, site.session.execute(query).mappings())

    for kind in ENTRIES:
        yield f"{kind.noun}s", records(kind, kind.site_id + 0 == site.id)  # in order, with no sort
    yield "zones", records(schema.ZoneRow, schema.ZoneRow.site_id == site.id)
    yield "floor", records(schema.FloorRow, schema.FloorRow.id == site.id)
    yield "rules", map(asdict, rules(site))
    places, scenes = (select(k.id).where(k.site_id == site.id) for k in (PlaceRow, SceneRow))
    yield "dialogue", records(schema.ExchangeRow, schema.ExchangeRow.place_id.in_(places))
    if pictures:
        yield "place_pictures", records(schema.ViewRow, schema.ViewRow.place_id.in_(places))
        yield "scene_pictures", records(schema.SnapshotRow, schema.SnapshotRow.id.in_(scenes))


def _text(record: dict) -> str:
    return json.dumps(record, ensure_ascii=False, default=lambda b: base64.b64encode(b).decode())
