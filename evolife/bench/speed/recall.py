"""Timing recall on a made-up memory of many years, beside a scan of the same tables."""

import random
import string
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
from sqlalchemy import insert

from evolife.bench.scoring import Record
from evolife.bench.speed.timing import Disagreement, row, timed
from evolife.config import Config
from evolife.errors import InputError
from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.memory.database import Database
from evolife.memory.meaning import INSTALL, Meaning, load_meaning
from evolife.memory.recall import recall
from evolife.memory.records import Query
from evolife.memory.schema import EventRow, SceneRow, ThingRow
from evolife.memory.site import DAY, Site
from evolife.memory.sites import add_site
from evolife.memory.terms import terms
from evolife.perception.objects import Body

SYNONYMS = {
    "couch": "sofa",
    "tv": "television",
    "fridge": "refrigerator",
    "trash can": "garbage can",
    "cellphone": "mobile phone",
}
COMMON = ["chair", "table", "door", "plant", "lamp", *SYNONYMS.values()]
LABELS, THINGS, YEARS = 2000, 5000, 5
QUERIES = 50  # of each of the four kinds
EVENT_KINDS = {"action": 80, "task": 10, "dialogue": 8, "missing": 2}
BATCH = 20_000


def time_recall(scenes: int, seed: int) -> list[Record]:
    meaning = load_meaning(Config().meaning_model)
    if meaning is None:
        raise InputError(f"Synonyms are among the queries, so this needs an extra: {INSTALL}")
    ours, scan = _time(scenes, seed, meaning)
    tenth, _ = _time(scenes // 10, seed, meaning)
    size = {"scenes": scenes, "events": 10 * scenes}
    return [
        row("recall", ours, "a scan of the same tables", scan, percentile=95) | size,
        row("recall-10x", ours, "our own time on a tenth of the data", tenth, percentile=95) | size,
    ]


def _time(scenes: int, seed: int, meaning: Meaning) -> tuple[list[float], list[float]]:
    """The milliseconds of each recall, and of each scan."""
    rng = random.Random(seed)
    labels = [*COMMON, *(_made_up(rng) for _ in range(LABELS))]
    kinds = (COMMON[:5], labels[-LABELS // 2 :], list(SYNONYMS), [_made_up(rng) for _ in range(99)])
    queries = [rng.choice(kind) for _ in range(QUERIES) for kind in kinds]
    with (
        tempfile.TemporaryDirectory(prefix="evolife-") as folder,
        closing(Database(Path(folder, "memory.db"), "robot")) as database,
    ):
        site_id = _fill(database, labels, scenes, rng)
        meaning.learn(set(labels))

        def ours(text: str) -> list[int]:
            with database.transaction(write=False) as session:
                found = recall(
                    Site(session, site_id, YEARS * 365 * DAY), Query(text), Pose(), meaning
                )
            return [scene.id for scene in found.scenes]

        def scan(text: str) -> list[int]:
            """It is told each synonym, and stops as soon as it has enough."""
            newest = "SELECT id FROM {} WHERE {} LIKE ? ORDER BY id DESC LIMIT 10"
            tables = (("things", "label"), ("events", "subject"), ("scenes", "caption"))
            pattern = [f"%{SYNONYMS.get(text, text)}%"]
            with database.raw() as raw:
                found = [raw.execute(newest.format(*one), pattern).fetchall() for one in tables]
            return [key for (key,) in found[-1]]

        (our_ms, our_ids), (scan_ms, scan_ids) = _timed(ours, queries), _timed(scan, queries)
    for text, mine, theirs in zip(queries, our_ids, scan_ids, strict=True):
        if theirs and not set(mine) & set(theirs):
            raise Disagreement(f"Recall and the scan disagree about {text}.")
    return our_ms, scan_ms


def _timed(search: Callable[[str], list[int]], queries: Sequence[str]) -> tuple[list[float], list]:
    times: list[float] = []
    answers = []
    for text in queries:
        with timed(times):
            answers.append(search(text))
    return times, answers


def _made_up(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase.replace("s", ""), k=8))


def _fill(database: Database, labels: list[str], scenes: int, rng: random.Random) -> int:
    """Labels follow Zipf's law, as words do."""
    weights = list(accumulate(1 / rank for rank in range(1, len(labels) + 1)))
    indexed = {label: terms([label]) for label in labels}

    def located(count: int) -> Iterator[tuple[Record, list[str]]]:
        for number in range(count):
            at = {"x": rng.uniform(0, 80), "y": rng.uniform(0, 40), "site_id": site_id}
            names = rng.choices(labels, cum_weights=weights, k=4)
            yield at | {"seen_at": YEARS * 365 * DAY * number / count}, names

    def scene(entry: Record, names: list[str]) -> Record:
        shown = {"caption": f"A view of {', '.join(names)}.", "objects": names, "thing_ids": []}
        return entry | shown | {"yaw": 0.0, "terms": " ".join(indexed[name] for name in names)}

    def event(entry: Record, names: list[str]) -> Record:
        [kind] = rng.choices(list(EVENT_KINDS), list(EVENT_KINDS.values()))
        said = {
            "kind": kind,
            "subject": names[0],
            "detail": f"Go to the {names[0]}",
            "outcome": "ok",
        }
        return entry | said | {"yaw": 0.0, "terms": f"{indexed[names[0]]} {kind} go to ok"}

    with database.transaction() as session:
        site_id = add_site(session, "Made up", Grid.around(np.zeros((1, 2)), 1.0), 0.0)
        for entry, (label, *_) in located(THINGS):
            thing = ThingRow(
                **entry, label=label, detected_as=label, terms=indexed[label], new_since=0
            )
            outline = np.array([[0, 0], [0.3, 0], [0.3, 0.3]]) + np.array([entry["x"], entry["y"]])
            thing.fill(Body(outline, 0.7, 0.9, np.append(outline[0], 0.8), Pose()))
            session.add(thing)
    for kind, make, count in ((SceneRow, scene, scenes), (EventRow, event, 10 * scenes)):
        rows = (make(*drawn) for drawn in located(count))
        while batch := list(islice(rows, BATCH)):
            with database.transaction() as session:
                session.connection().execute(insert(kind), batch)
    return site_id
