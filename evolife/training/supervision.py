"""Examples of skill edits. An author, which is any learner, writes the replies."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from evolife.skills.cards import EMPTY, FACTS, Library
from evolife.skills.edits import Edit, applied, sifted
from evolife.skills.learning import Learner
from evolife.skills.prompting import reply_of, to_consolidate, to_propose
from evolife.skills.runs import Run
from evolife.training.examples import Example, Kind

TRIES_AN_EXAMPLE = 20
WITH_A_TWIN = 0.3  # the share of libraries that hold a card twice, to be merged


class Supervisor:
    def __init__(self, author: Learner, batch: int, seed: str) -> None:
        self._author, self._batch, self._rng = author, batch, random.Random(seed)

    def examples(
        self, kinds: Sequence[Kind], oracle: Sequence[Run], mixed: Sequence[Run], count: int
    ) -> Iterator[Example]:
        """A batch that the author has no edit for is drawn again."""
        for kind in islice(cycle(kinds), count):
            runs = mixed if kind == "contrast" else oracle
            drawn = (self._example(kind, runs) for _ in range(TRIES_AN_EXAMPLE))
            yield from islice(filter(None, drawn), 1)

    def _example(self, kind: Kind, runs: Sequence[Run]) -> Example | None:
        library = self._library(runs) if kind in ("edit", "contrast") else EMPTY
        if kind == "consolidate":
            batches = [self._draw(runs) for _ in range(2)]
            proposals = [self._proposed(library, batch) for batch in batches]
            own = [run for batch in batches for run in batch]
            edits = sifted(library, self._author.consolidate(library, proposals, own), own).edits
            prompt, edits = to_consolidate(library, proposals), edits * all(proposals)
        else:
            edits = self._proposed(library, own := self._draw(runs))
            prompt = to_propose(library, own)
        return (
            Example.of(kind, prompt, reply_of(edits), library=library, runs=own) if edits else None
        )

    def _proposed(self, library: Library, runs: Sequence[Run]) -> list[Edit]:
        return sifted(library, self._author.propose(library, runs), runs).edits

    def _library(self, runs: Sequence[Run]) -> Library:
        """Part of what another batch gives, so that there is something left to do."""
        rng, learned = self._rng, applied(EMPTY, self._proposed(EMPTY, self._draw(runs))).cards
        cards = rng.sample(learned, (len(learned) + 1) // 2)
        if cards and rng.random() < WITH_A_TWIN:
            twin = {"name": f"{cards[0].name[:50]}-again", "when": [rng.choice(list(FACTS))]}
            cards.append(cards[0].model_copy(update=twin))
        return Library(cards=cards)

    def _draw(self, runs: Sequence[Run]) -> list[Run]:
        """The runs of a task stay together."""
        tasks = defaultdict(list)
        for run in runs:
            tasks[run.task].append(run)
        drawn = self._rng.sample(list(tasks.values()), min(self._batch, len(tasks)))
        return [run for same in drawn for run in same][: self._batch]
