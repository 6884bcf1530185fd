"""Which candidate to drive towards, and how far before looking again."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evolife.agent.planners.hint import Hint
from evolife.geometry import along
from evolife.waypoints.candidates import Candidate, worth

HOP = 1.75  # between looks, where the goal may be near
STRIDE = 5.0  # where it is said to be far
SIGHT = 7.0
DETOUR_COST = 0.7


@dataclass(frozen=True)
class Hop:
    candidate: str
    metres: float
    then_look: bool


def most_promising(candidates: Mapping[str, Candidate]) -> Hop | None:
    costs = {
        name: candidate.distance - worth(candidate.unseen)
        for name, candidate in candidates.items()
        if candidate.unseen
    }
    if not costs:
        return None
    name = min(costs, key=costs.__getitem__)
    # Floor is seen from afar, so a look short of it often saves the rest of the way.
    return _hop(name, candidates[name], max(HOP, candidates[name].distance - 2.5), then_look=True)


def along_hint(candidates: Mapping[str, Candidate], hint: Hint) -> Hop | None:
    """The part of a candidate's route that gains most on the goal, if any gains."""
    best, most = None, 0.15
    for name, candidate in candidates.items():
        marks = np.linspace(0, candidate.distance, 2 + int(candidate.distance / 0.25))
        to_go = hint.to_go(along(candidate.route, marks))
        far = to_go[0] > SIGHT
        gains = np.where(marks >= 0.7, to_go[0] - to_go - DETOUR_COST * marks, -np.inf)
        gains[marks > (STRIDE if far else 2 * HOP)] = -np.inf
        if gains.max() > most:
            limit = max(HOP, to_go[0] - SIGHT + HOP)
            metres = min(marks[gains.argmax()], limit)
            best, most = _hop(name, candidate, metres, to_go[0] - metres < SIGHT), gains.max()
    return best


def _hop(name: str, candidate: Candidate, metres: float, then_look: bool) -> Hop:
    """Never stops in a doorway, and always looks around just past one."""
    if candidate.distance - metres < (1.2 if candidate.doorway else 0.4):
        return Hop(name, np.inf, then_look or candidate.doorway)
    return Hop(name, round(float(metres), 1), then_look)
