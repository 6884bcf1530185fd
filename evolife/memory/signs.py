"""Door signs as evidence. The floors of a building often differ in nothing else."""

from collections.abc import Callable, Sequence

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
        """Whether more of today's signs differ from those saved at their spots than agree."""
        if match.site_id not in self._saved:
            self._saved[match.site_id] = self._load(match.site_id)
        balance = 0
        for text, point in self._today.items():
            spot = match.to_site.apply(point)
            saved = [(old, norm(at - spot)) for old, at in self._saved[match.site_id]]
            if any(gap < SAME_PLACE and same_name(old, text) for old, gap in saved):
                balance += 1
            elif any(gap < SAME_SPOT for _, gap in saved):
                balance -= 1
        return balance < 0
