"""Weighing what a detector made of one spot from several viewpoints."""

import math
from collections import Counter, deque
from dataclasses import dataclass

from evolife.geometry import Pose
from evolife.perception.frame import Box, Frame
from evolife.perception.objects import Body, in_plain_view

Kind = tuple[str, ...]
KEPT_VIEWS = 80
NOTICED, CLOSE_SECOND = 0.02, 0.85
SAME_VIEWPOINT = {"metres": 0.3, "radians": math.radians(25)}


@dataclass(frozen=True)
class Guess:
    box: Box
    body: Body
    scores: dict[Kind, float]


@dataclass(frozen=True)
class Tally:
    belief: float
    best: float  # of the votes
    leads: bool  # the same boxes do not speak more for another kind


@dataclass(frozen=True)
class _View:
    frame: Frame  # thinned
    guesses: list[Guess]
    judged: frozenset[Kind]  # the kinds that it was searched for with care


class Fusion:
    def __init__(self) -> None:
        self._views: deque[_View] = deque(maxlen=KEPT_VIEWS)

    def has_view(self, pose: Pose, metres: float, radians: float, kinds: frozenset[Kind]) -> bool:
        return any(
            v.frame.pose.near(pose, metres, radians) and kinds <= v.judged for v in self._views
        )

    def add(self, frame: Frame, guesses: list[Guess], judged: frozenset[Kind]) -> None:
        """A second look from one viewpoint repeats the first one's mistakes, so it replaces it."""
        others = [v for v in self._views if not v.frame.pose.near(frame.pose, **SAME_VIEWPOINT)]
        self._views = deque([*others, _View(frame.thinned(80), guesses, judged)], KEPT_VIEWS)

    def tally(self, kind: Kind, body: Body) -> Tally:
        """Each view votes that boxed something there, or should have."""
        votes, totals = [], Counter[Kind]()
        for view in self._views:
            there = [guess.scores for guess in view.guesses if guess.body.touches(body)]
            scores = max(there, key=lambda one: one.get(kind, 0.0), default={})
            if scores.get(kind, 0.0) > NOTICED:
                totals.update(scores)
                votes.append(scores[kind])
            elif kind in view.judged and in_plain_view(view.frame, body):
                votes.append(scores.get(kind, 0.0))
        # An empty vote is added, so that views which agree count for more than one alone.
        belief, leads = sum(votes) / (len(votes) + 0.5), max(totals.values(), default=0.0)
        return Tally(belief, max(votes, default=0.0), totals[kind] >= CLOSE_SECOND * leads)
