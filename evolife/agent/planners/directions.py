"""Picking turns and distances out of a person's answer, and following them loosely."""

import math
import re
from dataclasses import dataclass

import numpy as np

from evolife.geometry import Array, Pose, densify, length, mileage, norm
from evolife.words import words

NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
]
NUMBERS = {word: float(n) for n, word in enumerate(NUMBER_WORDS)} | {
    "a": 1, "couple": 2, "few": 3, "several": 5, "dozen": 12, "thirty": 30, "forty": 40, "fifty": 50,
}  # fmt: skip
UNITS = {"m": 1, "met": 1, "yard": 0.9, "step": 0.7, "pace": 0.7, "f": 0.3}
DISTANCE = re.compile(
    rf"\b(\d+(?:[.,]\d+)?|{'|'.join(NUMBERS)})(?: of| or so| more)? ?"
    r"(m\b|met(?=er|re)|yard|step|pace|f(?=eet|oot|t\b))"
)
CLAUSE_BREAK = re.compile(r"[;!?]|\.(?!\d)|,(?!\d)|\bthen\b|\band (?=turn|take|go|bear|head|walk)")
NOT_A_SIDE = re.compile(
    r"\b(?:all |that's |that is )right\b|\bright (?=here|there|next|behind|in front|ahead|beside|by)"
)
AHEAD = {"ahead", "straight", "forward", "forwards", "front"}
BEHIND = {"behind", "back", "around", "round", "backwards"}
SLIGHT = {"bear", "slight", "slightly", "veer", "half", "diagonally", "ahead", "front"}
SHARP = {"sharp", "sharply", "hard", "behind", "back"}
UNSAID_DISTANCE = 4.0
YES = {"yes", "yeah", "yep", "correct", "exactly", "sure"}
ARRIVED = re.compile(r"\byou(?:'re| are|'ve| have) (?:already )?(?:there|arrived|found it|in it)\b")

SLACK = 0.3  # how far a person's directions stray, as a share of the distance along them


def affirms(answer: str) -> bool:
    return bool(YES.intersection(words(answer)[:1]))


def says_arrived(answer: str) -> bool:
    return bool(ARRIVED.search(" ".join(words(answer))))


def legs(answer: str) -> list[tuple[float, float]]:
    """Each turn, in radians to the left, and the metres to go after it."""
    found: list[tuple[float, float | None]] = []
    for clause in CLAUSE_BREAK.split(answer.casefold().replace("\u2019", "'")):
        turn, metres = _turn(clause), _metres(clause)
        undecided = bool(found) and found[-1][1] is None
        if undecided and not turn and metres is not None:  # "turn left, and go on for 5 metres"
            found[-1] = (found[-1][0], metres)
        elif turn is not None or metres is not None:
            found.append((turn or 0.0, metres))
    turned_round = len(found) > 1 and found[0] == (math.pi, None)
    return [
        (turn, (0.0 if turned_round and n == 0 else UNSAID_DISTANCE) if metres is None else metres)
        for n, (turn, metres) in enumerate(found)
    ]


def _turn(clause: str) -> float | None:
    clause = re.sub(r"\b(?:around|round) (?=\d|the |a |an )", "", NOT_A_SIDE.sub(" ", clause))
    clause = re.sub(
        rf"\baround (?={'|'.join(NUMBERS)})|\b(?:behind|front of) (?:the|a) ", "", clause
    )
    said = set(words(clause))
    if said & {"not", "don't", "never"}:
        return None
    side = ("left" in said) - ("right" in said)
    if side:
        return side * math.radians(135 if said & SHARP else 45 if said & SLIGHT else 90)
    return math.pi if said & BEHIND else 0.0 if said & AHEAD else None


def _metres(clause: str) -> float | None:
    if not (match := DISTANCE.search(clause)):
        return None
    amount = NUMBERS[match[1]] if match[1] in NUMBERS else float(match[1].replace(",", "."))
    return min(amount * UNITS[match[2]], 200.0)


@dataclass(frozen=True, eq=False)
class Hint:
    """A rough line to the goal."""

    line: Array

    @classmethod
    def heard(cls, answer: str, pose: Pose) -> "Hint | None":
        points = [pose.xy]
        for turn, metres in legs(answer):
            pose = pose @ Pose(yaw=turn) @ Pose(metres)
            points.append(pose.xy)
        return cls(densify(np.array(points), 0.5)) if len(points) > 1 else None

    @property
    def length(self) -> float:
        return length(self.line)

    def remaining(self, point: Array) -> float:
        """About how far the goal is from `point`, with a penalty for being well off the line."""
        marks, gaps = mileage(self.line), norm(self.line - point)
        astray = np.maximum(gaps - SLACK * marks - 0.5, 0)
        return float((gaps + astray + marks[-1] - marks).min())
