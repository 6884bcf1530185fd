"""The learner that needs no model."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from evolife.skills.cards import MOST_RECOVERIES, Card, Library, Recovery, Step
from evolife.skills.conditions import chances, conditioned, effects, gain
from evolife.skills.contrasting import recoveries, trigger
from evolife.skills.edits import Edit
from evolife.skills.merging import frequent_sequences
from evolife.skills.runs import Run

LEAST_GAIN, LEAST_GAIN_A_RUN = 3.0, 0.05  # decisions
LEAST_USES, MOST_FAILED = 5, 0.7
WORDS = {  # for a card's name, and for its purpose
    "observe": ("look", "look ahead"),
    "around": ("look-around", "look all around"),
    "observe_panorama_candidates": ("panorama", "take a panorama"),
    "observe_map": ("map", "read the map"),
    "verify_object": ("check", "check the object"),
    "navigate_candidate": ("drive", "drive to a candidate"),
    "navigate_object": ("approach", "drive to an object"),
    "navigate_place": ("visit", "drive to a place"),
    "navigate_scene": ("revisit", "drive to a scene"),
    "step": ("step", "make a few small moves"),
    "recall": ("recall", "search memory"),
    "ask_human": ("ask", "ask a person"),
}


class Miner:
    def propose(self, library: Library, runs: Sequence[Run]) -> list[Edit]:
        return _edits(library, frequent_sequences(runs), runs)

    def consolidate(
        self, library: Library, proposals: Sequence[Sequence[Edit]], runs: Sequence[Run]
    ) -> list[Edit]:
        """Whatever any batch proposed is judged afresh on the runs of them all."""
        cards = [edit.card for edits in proposals for edit in edits if edit.card]
        return _edits(library, [card.steps for card in cards if len(card.steps) > 1], runs)


def _edits(library: Library, sequences: Sequence[list[Step]], runs: Sequence[Run]) -> list[Edit]:
    """Removals first, and then the most useful, since a full library rejects the last."""
    failing = _failing(runs)
    kept = [card for card in library.cards if card.name not in failing]
    known = [one for card in kept for one in card.recover]
    remedies = list({trigger(one): one for one in [*recoveries(runs), *known]}.values())
    edits = [Edit(op="REMOVE", names=[name]) for name in failing if name in library.by_name] + [
        *_revisions(kept, remedies, runs)
    ]

    taken = [card.steps for card in library.cards]
    fresh = {repr(steps): steps for steps in sequences if steps not in taken}.values()
    judged = sorted((_judged(steps, runs) for steps in fresh), key=lambda pair: -pair[0])
    drafts = [
        card for worth, card in judged if worth >= max(LEAST_GAIN, LEAST_GAIN_A_RUN * len(runs))
    ]
    # A recovery must also be at hand where no longer card applies.
    alone = {r.tool: [Step.bare(r.tool)] for r in remedies if r.tool != "step"}.values()
    drafts = [_draft(steps) for steps in alone if steps not in taken] + drafts
    names = set(library.by_name)
    for draft in drafts:
        name = next(
            n for n in (draft.name, *(f"{draft.name}-{n}" for n in range(2, 99))) if n not in names
        )
        names.add(name)
        if name not in failing and _can_work(card := _with_remedies(draft, remedies)):
            edits.append(Edit(op="ADD", card=card.model_copy(update={"name": name})))
    return edits


def _failing(runs: Sequence[Run]) -> list[str]:
    used = Counter(use.name for run in runs for use in run.uses)
    failed = Counter(use.name for run in runs for use in run.uses if use.ending == "failed")
    return [name for name, n in used.items() if n >= LEAST_USES and failed[name] > MOST_FAILED * n]


def _can_work(card: Card) -> bool:
    try:
        return bool(Card.model_validate(card.model_dump()))
    except ValidationError:
        return False


def _revisions(cards: list[Card], remedies: list[Recovery], runs: Sequence[Run]) -> Iterator[Edit]:
    """Cards with the same steps become one, which keeps the conditions that they share."""
    for steps in {repr(card.steps): card.steps for card in cards}.values():
        first, *twins = same = [card for card in cards if card.steps == steps]
        shared = {
            field: [c for c in getattr(first, field) if all(c in getattr(t, field) for t in twins)]
            for field in ("when", "unless", "achieves")
        }
        card = _with_remedies(first.model_copy(update=shared), remedies)
        if len(steps) > 1:
            card = conditioned(card, chances(card, runs))
        if (twins or card != first) and _can_work(card):
            yield Edit(op="MERGE" if twins else "REVISE", names=[c.name for c in same], card=card)


def _judged(steps: list[Step], runs: Sequence[Run]) -> tuple[float, Card]:
    """With what it gains over any card of only its first steps."""
    found = chances(draft := _draft(steps), runs)
    card = conditioned(draft, found)
    shorter = [card.model_copy(update={"steps": steps[:n]}) for n in range(1, len(steps))]
    lead = gain(card, found) - max(gain(one, found) for one in shorter)
    return lead, card.model_copy(update={"achieves": effects(card, found)})


def _with_remedies(card: Card, remedies: list[Recovery]) -> Card:
    """Only those that need no argument that the card lacks."""
    tools, own = [step.tool for step in card.steps], [*map(trigger, card.recover)]
    more = [
        one
        for one in remedies
        if one.tool in tools and trigger(one) not in own
        if all(name in card.parameters for step in one.steps for name in step.parameters)
    ]
    return card.model_copy(update={"recover": [*card.recover, *more][:MOST_RECOVERIES]})


def _draft(steps: list[Step]) -> Card:
    words = [WORDS["around" if s.arguments.get("views") == "around" else s.tool] for s in steps]
    name, purpose = "-".join(w[0] for w in words), ", then ".join(w[1] for w in words)
    ending = ", and do not give up at the first setback" * (len(steps) == 1)
    return Card.model_construct(
        name=name[:56], purpose=f"{purpose.capitalize()}{ending}."[:200], steps=steps
    )
