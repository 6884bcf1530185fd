"""Edits to a library. They are checked one by one, and applied together or not at all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import model_validator

from evolife.errors import InputError
from evolife.skills.cards import MOST_EVIDENCE, Card, Library, Name
from evolife.skills.checking import check_card
from evolife.skills.contrasting import attempts
from evolife.skills.runs import Run
from evolife.validation import Strict, validate

FORMS = {
    "ADD": "a card and no names",
    "REVISE": "a card and one name",
    "MERGE": "a card and two or more names",
    "REMOVE": "one name and no card",
}


class Edit(Strict):
    """The cards that it names go, and its own card comes."""

    op: Literal["ADD", "REVISE", "MERGE", "REMOVE"]
    names: list[Name] = []
    card: Card | None = None

    @model_validator(mode="after")
    def _has_its_form(self) -> Self:
        form = (min(len(set(self.names)), 2), self.card is not None)
        if {(0, True): "ADD", (1, True): "REVISE", (2, True): "MERGE", (1, False): "REMOVE"}.get(
            form
        ) != self.op:
            raise ValueError(f"{self.op} takes {FORMS[self.op]}")
        return self

    def __str__(self) -> str:
        names = dict.fromkeys([*self.names, *([self.card.name] if self.card else [])])
        return f"{self.op} {', '.join(names)}"


@dataclass(frozen=True)
class Sifted:
    edits: list[Edit] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)  # why, for each of the others


def applied(library: Library, edits: Iterable[Edit]) -> Library:
    cards = library.by_name
    touched: set[str] = set()
    for edit in edits:
        for name in dict.fromkeys(edit.names):
            if name in touched or name not in cards:
                why = "another edit changes it" if name in touched else "there is no such card"
                raise InputError(f"{edit} cannot take {name}: {why}")
            del cards[name]
        touched.update(edit.names)
        if card := edit.card:
            if card.name in cards:
                raise InputError(f"{edit}: there is a card of that name already")
            if twins := [c for c in cards.values() if (c.steps, c.when) == (card.steps, card.when)]:
                raise InputError(f"{edit}: {twins[0].name} has the same steps and conditions")
            cards[card.name] = card
            touched.add(card.name)
    return validate(Library, {"cards": list(cards.values())}, "The library would not hold")


def sifted(library: Library, proposed: Iterable[Any], runs: Sequence[Run]) -> Sifted:
    """Those that are valid, alone and with the earlier ones, with their evidence filled in."""
    found = Sifted()
    for number, one in enumerate(proposed, 1):
        try:
            edit = _grounded(validate(Edit, one, f"edit {number}"), library, runs)
            applied(library, [*found.edits, edit])
            found.edits.append(edit)
        except InputError as error:
            found.rejected.append(str(error))
    return found


def _grounded(edit: Edit, library: Library, runs: Sequence[Run]) -> Edit:
    """A learner's own word for what supports a card is not taken."""
    if (card := edit.card) is None:
        return edit
    check_card(card)
    old = [one for one in library.cards if one.name in edit.names and one.steps == card.steps]
    shown = [run.name for run in runs if run.success and run.shows(card.steps)]
    if not (old or shown):
        raise InputError(f"{edit}: no successful run shows these steps")
    held = [one for other in library.cards for one in other.recover]
    tried = [
        (r.tool, r.status, r.steps) for r in (*held, *(r for run in runs for r in attempts(run)))
    ]
    if untried := [one for one in card.recover if (one.tool, one.status, one.steps) not in tried]:
        raise InputError(f"{edit}: no run shows the recovery {untried[0]}")
    evidence = [*dict.fromkeys([*(name for one in old for name in one.evidence), *shown])]
    supported = card.model_copy(update={"evidence": evidence[-MOST_EVIDENCE:]})
    return edit.model_copy(update={"card": supported})
