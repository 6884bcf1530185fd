"""Door signs as evidence. The floors of a building often differ in nothing else."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from evolife.geometry import Array, norm
from evolife.memory.places import SAME_PLACE, pose_named_by
from evolife.memory.recognition import Match
from evolife.perception.objects import Sighting
from evolife.words import same_name

SAME_SPOT = 0.5
Sign = tuple[str, Array]  # its text, and the spot that it names


class Signs:
    def __init__(self, saved: Callable[[int], list[Sign]]) -> None:
        self._load = saved
        self._saved: dict[int, list[Sign]] = {}  # as they were before today's joined them
        self._today: dict[str, Array] = {}

    def read(self, sightings: Sequence[Sighting]) -> None:
        for sign in sightings:
            if pose := pose_named_by(sign):
                self._today[sign.text] = pose.xy

    def dispute(self, match: Match) -> bool:
        """Whether today's signs differ from the saved ones by at least one more than agree."""
        return sum(self._votes(match)) <= -1

    def confirm(self, match: Match) -> bool:
        return sum(self._votes(match)) >= 1

    def _votes(self, match: Match) -> Iterator[float]:
        if match.site_id not in self._saved:
            self._saved[match.site_id] = self._load(match.site_id)
        saved = self._saved[match.site_id]
        spots, names = np.reshape([at for _, at in saved], (-1, 2)), {old for old, _ in saved}
        for text, point in self._today.items():
            gaps = norm(spots - match.to_site.apply(point))
            near = np.flatnonzero(gaps < SAME_PLACE)
            if any(same_name(saved[n][0], text) for n in near):
                yield 1
            elif (gaps < SAME_SPOT).any():
                yield -1
            elif text in names or len(near):  # signs do repeat, and doors do adjoin
                yield -0.5
