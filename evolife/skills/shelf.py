"""The versions of a robot's library. None is ever changed or deleted."""

from difflib import unified_diff
from typing import Any

from evolife.errors import InputError
from evolife.memory.protocol import Skills
from evolife.memory.records import CURRENT, SkillUses, SkillVersion
from evolife.skills.cards import EMPTY, Card, Library
from evolife.skills.checking import parse_library


class Shelf:
    """Version 0 is the empty library, and None the latest."""

    def __init__(self, store: Skills) -> None:
        self._store = store

    def load(self, version: int | None = None) -> tuple[int, Library]:
        found = self._stored(version)
        source = f"Version {found.number} of the skill library"
        return found.number, parse_library(found.cards, source) if found.number else EMPTY

    def keep(self, library: Library, note: str, after: int = CURRENT) -> int:
        """With `after`, only if that version is still the latest."""
        return self._store.keep_skills(library.model_dump_json(), note, after)

    def roll_back(self, version: int) -> int:
        return self.keep(self.load(version)[1], f"Rolled back to version {version}.")

    def diff(self, old: int | None, new: int | None) -> list[str]:
        new = self.load(new)[0]
        old = max(new - 1, 0) if old is None else old
        before, after = (self.load(version)[1].by_name for version in (old, new))
        changes = []
        for name in before | after:
            was, now = (
                described(cards[name]) if name in cards else [] for cards in (before, after)
            )
            changes += list(unified_diff(was, now, n=100, lineterm=""))[3:]
        return changes

    def overview(self, version: int | None = None) -> dict[str, Any]:
        """The versions are listed even if this one is damaged, since they are the way back."""
        log, number, problem = self._store.skill_log(), self._stored(version).number, ""
        try:
            library = self.load(number)[1]
        except InputError as error:
            library, problem = EMPTY, f"{error} Roll back to another version."
        uses = {one.name: one for one in log.uses}
        cards = [_entry(card, uses.get(card.name, SkillUses(card.name))) for card in library.cards]
        versions = [{"number": one.number, "at": one.at, "note": one.note} for one in log.versions]
        return {"version": number, "cards": cards, "versions": versions, "problem": problem}

    def _stored(self, version: int | None) -> SkillVersion:
        return self._store.skills(CURRENT if version is None else version)


def _entry(card: Card, uses: SkillUses) -> dict[str, Any]:
    total = uses.done + uses.handed_back + uses.failed
    endings = f"{uses.done} done, {uses.handed_back} handed back, {uses.failed} failed"
    record = f"Runs: {total}. {endings}." if total else "Never run."
    return card.model_dump() | vars(uses) | {"lines": described(card)[1:], "record": record}


def described(card: Card) -> list[str]:
    fields = {
        "Steps": map(str, card.steps),
        "Applies when": card.when,
        "Hands back if": card.unless,
        "Achieves": card.achieves,
    }
    lines = [f"  {title}: {text}" for title, one in fields.items() if (text := ", ".join(one))]
    recoveries = [f"  Recovers {recovery}" for recovery in card.recover]
    return [f"{card.name}: {card.purpose}", *lines, *recoveries]
