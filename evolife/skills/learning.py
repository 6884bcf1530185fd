"""One round of learning: edits for each batch of runs, consolidated level by level."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from evolife.skills.cards import Library
from evolife.skills.edits import Edit, Sifted, sifted
from evolife.skills.runs import Run

BATCH = 10  # runs
GROUP = 4  # sets of edits that are consolidated at once
T = TypeVar("T")


class Learner(Protocol):
    """It returns edits, or what it takes for edits."""

    def propose(self, library: Library, runs: Sequence[Run]) -> Sequence[Any]: ...

    def consolidate(
        self, library: Library, proposals: Sequence[Sequence[Edit]], runs: Sequence[Run]
    ) -> Sequence[Any]: ...


def batches(runs: Sequence[Run], size: int = BATCH) -> list[Sequence[Run]]:
    """Runs of one task lie side by side, so that they can be contrasted."""
    return chunks(sorted(runs, key=lambda run: (run.task, run.name)), size)


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def learn(learner: Learner, library: Library, runs: Sequence[Run], size: int = BATCH) -> Sifted:
    rejected: list[str] = []

    def checked(proposed: Sequence[Any], own: Sequence[Run]) -> tuple[list[Edit], Sequence[Run]]:
        found = sifted(library, proposed, own)
        rejected.extend(found.rejected)
        return found.edits, own

    def consolidated(group: Sequence[tuple[list[Edit], Sequence[Run]]]) -> Any:
        proposals = [edits for edits, _ in group if edits]
        own = [run for _, batch in group for run in batch]
        if len(group) == 1 or not proposals:
            return group[0][0], own
        edits = checked(reply := learner.consolidate(library, proposals, own), own)[0]
        if reply and not edits:  # one bad reply must not lose all that lies beneath it
            edits = sifted(library, [edit for one in proposals for edit in one], own).edits
        return edits, own

    level = [checked(learner.propose(library, batch), batch) for batch in batches(runs, size)]
    while len(level) > 1:
        level = [consolidated(group) for group in chunks(level, GROUP)]
    return Sifted(level[0][0] if level else [], rejected)
