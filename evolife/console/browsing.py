"""Memory as a person searches it."""

from dataclasses import replace
from itertools import dropwhile
from typing import Any

from evolife.agent import wording
from evolife.agent.workspace import Services
from evolife.memory.records import START, Query, Recollection
from evolife.words import LEAD_IN, without_owner, words

ASKING = LEAD_IN | set(
    "about did has have last leave left put remember saw seen was were what when".split()
)
Entry = dict[str, Any]


def search(services: Services, text: str, by_picture: bool) -> dict[str, Any]:
    """The question "Where did you last see my mug?" is a search for "my mug"."""
    name = " ".join(dropwhile(ASKING.__contains__, words(text))) or text.strip()
    query = Query(name, limit=12 if name else 30)
    if name and by_picture:
        # A description, unlike a name, does not change what the detector is looking for.
        sought = services.perception.look_for(f"view of a room with {without_owner(name)}", b"")
        query = replace(query, like=sought.embedding)
    found = services.memory.recall(query)
    return {"elsewhere": found.elsewhere, "entries": _entries(found, everything=bool(name))}


def _entries(found: Recollection, everything: bool) -> list[Entry]:
    def entry(
        handle: str, title: str, about: str, when: float, at: Any = None, **more: Any
    ) -> Entry:
        spot = None if at is None else at.round(2).tolist()
        return {"id": handle, "title": title, "about": about, "time": when, "at": spot, **more}

    places = [place for place in found.places if place.label != START]
    shown = [
        *(entry(f"P{p.id}", p.label, p.description, p.seen_at, p.pose.xy) for p in places),
        *(entry(f"O{t.id}", t.label, t.where, t.seen_at, t.body.centre) for t in found.things),
        *(
            entry(f"F{f.id}", f.subject, f"{f.relation}: {f.value}", f.told_at, relation=f.relation)
            for f in found.facts
        ),
        *(entry(f"R{r.id}", r.about, wording.rule_text(r), r.learned_at) for r in found.rules),
    ]
    if everything:
        shown += [
            entry(f"S{s.id}", s.caption, s.where, s.seen_at, s.pose.xy) for s in found.scenes[:4]
        ]
        shown += [
            entry(f"E{e.id}", wording.event_text(e), "", e.at, e.pose.xy) for e in found.events[:6]
        ]
    return shown
