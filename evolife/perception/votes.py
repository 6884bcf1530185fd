"""How sure it is that an object is what its label says. Any detector's sightings vote."""

from dataclasses import dataclass

DOUBT = 0.6  # the votes that a label has against it from the start
RIVAL = 0.5  # wrong labels scatter, so one of them says less than a right one
MOST_VOTES = 10.0  # older ones fade, so that a thing that is replaced is outvoted


@dataclass(frozen=True)
class Votes:
    sightings: float = 0.0
    rivals: float = 0.0  # sightings of the same space under other labels
    detector: float = 0.0  # the confidence of the latest sighting

    @property
    def confidence(self) -> float:
        """No number of views makes it surer than its detector, and it is 0 once outvoted."""
        if self.rivals > self.sightings:
            return 0.0
        return self.detector * self.sightings / (self.sightings + RIVAL * self.rivals + DOUBT)

    def plus(self, other: "Votes") -> "Votes":
        sightings, rivals = self.sightings + other.sightings, self.rivals + other.rivals
        kept = MOST_VOTES / max(sightings + rivals, MOST_VOTES)
        return Votes(kept * sightings, kept * rivals, other.detector or self.detector)
