"""Rules: what repeated corrections have in common. They are read from the events that they cite."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evolife.memory import events
from evolife.memory.records import LOCATIONS, Rule
from evolife.memory.schema import EventRow
from evolife.memory.site import Site
from evolife.words import QUALIFIERS, joined, stems, words

LEAST_CORRECTIONS = 2
WEIGHED = 5  # only the latest few corrections count, so that a habit can change
MOST_READ = 500
HALF_LIFE_DAYS = 730


def rules(site: Site, text: str = "") -> list[Rule]:
    """Those that apply to the thing that `text` names, or else all. The surest first."""
    sought = set(_classes(text))
    if text:
        rows = site.search(EventRow, " ".join(sought), MOST_READ, kind=["correction"])
    else:
        rows = events.latest(site, ["correction"], MOST_READ)
    groups: dict[tuple[str, str], list[EventRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: -row.id):
        for about in _classes(row.subject):
            if row.detail != "name" and (about in sought or not text):
                groups[about, "where" if row.detail in LOCATIONS else row.detail].append(row)
    found = [_agreed(site, about, group[:WEIGHED]) for (about, _), group in groups.items()]
    return sorted(filter(None, found), key=lambda rule: -rule.certainty)


def _agreed(site: Site, about: str, rows: Sequence[EventRow]) -> Rule | None:
    def meaning(row: EventRow) -> str:
        return joined(" ".join(stems(row.outcome)))

    [(value, votes)] = Counter(map(meaning, rows)).most_common(1)
    if votes < LEAST_CORRECTIONS or votes <= len(rows) / 2:
        return None
    cited = [row for row in rows if meaning(row) == value]
    newest = cited[0]
    certainty = votes / (len(rows) + 1) * site.certainty(newest.seen_at, HALF_LIFE_DAYS)
    cites = sorted(row.id for row in cited)
    return Rule(newest.id, about, newest.detail, newest.outcome, cites, newest.seen_at, certainty)


def _classes(name: str) -> Iterator[str]:
    """What makes things alike: their kind, and their owner. "Anna's red mug" has both."""
    said = words(name)
    head = said[: next((n for n, word in enumerate(said) if n and word in QUALIFIERS), None)]
    yield from stems(" ".join(head))[-1:]
    yield from (word for word in head[:-1] if word.endswith("'s"))
