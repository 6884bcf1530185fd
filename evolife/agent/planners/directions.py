"""Picking sides, distances and landmarks out of whatever a person says."""

import math
import re
from dataclasses import dataclass, replace

from evolife.words import words

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
NUMBERS = {
    **{word: n for n, word in enumerate(ONES)},
    **{word: 20 + 10 * n for n, word in enumerate(TENS)},
    **{"a": 1, "another": 1, "half": 0.5, "couple": 2, "few": 3, "several": 5, "dozen": 12},
}
UNITS = {"m": 1, "met": 1, "y": 0.9, "step": 0.7, "pace": 0.7, "stride": 0.8, "f": 0.3}
NUMBER = rf"\d+(?:[.,]\d+)?|{'|'.join(NUMBERS)}"
DISTANCE = re.compile(
    rf"\b(?:({'|'.join(TENS)})[ -])?({NUMBER})(?:(?: or | to | ?- ?)({NUMBER}))?"
    r"(?: of| or so| more| a| odd)?[ -]?"
    r"(m\b|met(?=er|re)|y(?=ard|d)|step|pace|stride|f(?=eet|oot|t\b))"
)
CLOCK = re.compile(rf"\b({NUMBER}) o'?clock")
CLAUSE_BREAK = re.compile(
    r"[;:!?\u2014]|[.,](?!\d)| - |\b(?:then|after that|before|until|followed by)\b"
    r"|\band\b(?! (?:a (?:bit|little|touch)|slightly|off|to (?:your|the)|on your|left|right)\b)"
)
# Words for sides that do not say which way to turn.
NOISE = re.compile(
    r"\b(?:all|that's|that is|not|you're) right\b"
    r"|(?:^\W*|\b(?:it's|is|it|be|stop|wait) )right (?=at|by|after|before|through|down|up|in)"
    r"|\bright (?=here|there|next|behind|in front|ahead|beside|away|now)"
    r"|\b(?:pass\w*|past|keep\w*|with|leav\w*) .* (?:on|to) (?:your|the) (?:left|right)"
    r"|\b(?:behind|front of|around|round|back of|(?:left|right) of) (?=the|a |an )"
    rf"|\ba?round (?=(?:{NUMBER})\b|\d)"
)
NEGATIONS = {"not", "don't", "never", "isn't"}
AHEAD = {"ahead", "straight", "forward", "forwards", "front", "onward", "onwards"}
BEHIND = {"behind", "back", "around", "round", "backwards", "reverse"}
SLIGHT = AHEAD | set("bear slight slightly veer half diagonally gently angle drift".split())
SHARP = {"sharp", "sharply", "hard", "behind", "back", "shoulder", "rear"}
YES = {"yes", "yeah", "yep", "correct", "exactly", "sure", "indeed"}
NO = {"no", "nope", "not", "wrong", "sorry"}
ARRIVED = re.compile(r"\byou(?:'re| are|'ve| have) (?:already )?(?:there|arrived|found it|in it)\b")
HEDGES = NEGATIONS | set("almost go if keep nearly no once soon till until when yet".split())
LONGEST_LEG = 100.0


@dataclass(frozen=True)
class Leg:
    turn: float  # radians to the left, made first
    metres: float | None  # None if the person did not say
    said: str = ""  # the words about it, which may name landmarks


def affirms(answer: str) -> bool:
    """Not so for "Sure, it's on your left", which only agrees to help."""
    return (bool(YES.intersection(words(answer)[:1])) and not _leads_away(answer)) or says_arrived(
        answer
    )


def denies(answer: str) -> bool:
    return bool(NO.intersection(words(answer)[:3]))


def says_arrived(answer: str) -> bool:
    said = words(answer)
    hedged = bool(HEDGES.intersection(said)) or _leads_away(answer)
    return bool(ARRIVED.search(" ".join(said))) and not hedged


def _leads_away(answer: str) -> bool:
    """More than "it's right in front of you"."""
    return any(leg.turn or (leg.metres or 0) > 1.5 for leg in legs(answer))


def legs(answer: str) -> list[Leg]:
    found: list[Leg] = []
    plain = answer.casefold().replace("\u2019", "'")
    plain = re.sub(rf"\b({NUMBER}) and a half\b", lambda m: f"{_number(m[1]) + 0.5}", plain)
    for clause in CLAUSE_BREAK.split(plain):
        turn, metres = _turn(clause), _metres(clause)
        last = found[-1] if found else None
        if turn and metres is not None and re.match(r"\W*(?:after|in)\b", clause):
            found += [Leg(0.0, metres), Leg(turn, None, clause)]  # "after 5 metres turn left"
        elif last and last.metres is None and not turn:  # "turn left, and go on for 5 metres"
            found[-1] = Leg(last.turn, metres, f"{last.said} {clause}")
        elif last and last.metres is None and last.turn == math.pi:  # "turn round, and bear left"
            found[-1] = Leg(math.pi + (turn or 0.0), metres, clause)
        elif turn or metres is not None or (turn == 0 and not last):
            found.append(Leg(turn or 0.0, metres, clause))
        elif last:
            found[-1] = replace(last, said=f"{last.said} {clause}")
    return found


def _turn(clause: str) -> float | None:
    if clock := CLOCK.search(clause):
        return math.remainder(-_number(clock[1]) * math.tau / 12, math.tau)
    said = set(words(NOISE.sub(" ", DISTANCE.sub("1 m", clause))))
    if said & NEGATIONS:
        return None
    if side := ("left" in said) - ("right" in said):
        slight = said & SLIGHT or re.search(r"\ba (?:bit|little|touch) (?:to|left|right)", clause)
        return side * math.radians(135 if said & SHARP else 45 if slight else 90)
    return math.pi if said & BEHIND else 0.0 if said & AHEAD else None


def _metres(clause: str) -> float | None:
    if not (match := DISTANCE.search(clause)):
        return None
    tens, least, most, unit = match.groups()
    amount = _number(tens or "0") + (_number(least) + _number(most or least)) / 2
    return min(amount * UNITS[unit], LONGEST_LEG)


def _number(text: str) -> float:
    return NUMBERS[text] if text in NUMBERS else float(text.replace(",", "."))
