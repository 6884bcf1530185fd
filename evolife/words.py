"""Comparing names as people say them, and finding the goals that a request names."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from evolife.errors import InputError

LONGEST_TASK = 2000
LEAD_IN = set(
    """a also an and are at back bring can come could do drive fetch finally find first for get
    go head i i'd in inside into is kindly lead let's like locate look looking me move
    navigate need nearest closest next now on onto over please reach return robot search see
    show take that the there to towards us visit walk want way we where where's will would
    you""".split()
)
OWNERS = {"my", "our", "your", "his", "her", "their"}
QUALIFIERS = set(
    "behind beside by from in inside near next on opposite that under which with".split()
)
ASIDE = re.compile(r"(?: (?:again|and|for me|for us|now|please|thank you|thanks))+$")
GENERIC = {"room", "the"}
STAGE_BREAK = re.compile(r"\b(?:then|after that|afterwards|and(?= (?:go|find|come|return)\b))\b|;")


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    # Split on what separates words, since \w leaves out the vowel marks of many scripts.
    return [word for word in re.split(r"[\s!-&(-/:-@\[-`{-~\u2010-\u2027\u3002]+", plain) if word]


def stems(name: str) -> list[str]:
    """The words that tell one name from another: "Room 625" and "625" have the same."""
    said = [part for word in words(name) for part in re.findall(r"\d+|\D+", word)]
    kept = [word for word in said if word not in GENERIC] or said
    return [_singular(word) for word in kept]


@lru_cache(maxsize=4096)
def _singular(word: str) -> str:
    """The same for a word and its regular plural, though not always a word itself."""
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<=\D[^s\d])s$", "", word)


def joined(name: str) -> str:
    return _closed_up(map(_singular, words(name)))


def _closed_up(parts: Iterable[str]) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(parts))


def same_name(one: str, other: str) -> bool:
    """Spacing does not matter, except between digits: "armchair" is "arm chair"."""
    numbered = any(character.isdigit() for character in one)
    if numbered and _closed_up(stems(one)) == _closed_up(stems(other)):
        return True
    return joined(one) == joined(other) != ""


def name_key(name: str) -> str:
    """The same for names that differ only in case and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def same_kind(one: str, other: str) -> bool:
    """One name ends in the other, as "dining table" does in "table"."""
    short, long = sorted((stems(one), stems(other)), key=len)
    return bool(short) and long[-len(short) :] == short


def relevance(name: str, text: str) -> float:
    """The share of a name's words that `text` uses."""
    said = stems(text)
    heard = {*said, *map("".join, pairwise(said))}
    parts = stems(name)
    if "".join(parts) in heard:
        return 1.0
    return sum(part in heard for part in parts) / max(len(parts), 1)


@dataclass(frozen=True)
class Goal:
    name: str  # "my mug", or "mug on the desk"
    kind: str  # "mug"

    @property
    def particular(self) -> bool:
        """It means one of its kind, and not any."""
        return self.name != self.kind

    @property
    def spoken(self) -> str:
        first, _, rest = self.name.partition(" ")
        if first in OWNERS:
            return f"your {rest}"
        return self.name if any(c.isdigit() for c in self.kind) else f"the {self.name}"


def goals(request: str) -> list[Goal]:
    """The request "Find my mug, then go back to room 625" names "my mug" and "room 625"."""
    found = []
    for stage in STAGE_BREAK.split(request.casefold()):
        said = words(stage)
        while said and said[0] in LEAD_IN:
            determined = said.pop(0) in ("the", "a", "an")
            if determined and said[:1] not in (["nearest"], ["closest"], ["way"]):
                break  # what follows is the name, even "back door" or "show room"
        name = ASIDE.sub("", " ".join(said))
        head = takewhile(lambda word: word not in QUALIFIERS, name.split())
        if name:
            found.append(Goal(name, " ".join(w for w in head if w not in OWNERS) or name))
    return found


def printable(character: str) -> bool:
    return character.isprintable() or character in "\u200c\u200d"  # Persian and Indic joiners


def without_owner(name: str) -> str:
    return " ".join(word for word in words(name) if word not in OWNERS)


def check_task(text: str) -> str:
    if len(text) > LONGEST_TASK:
        raise InputError(f"The task is longer than the limit of {LONGEST_TASK} characters.")
    if not words(text):
        raise InputError('The task is empty. Say where to go, as in "Go to the kitchen".')
    return " ".join(text.split())
