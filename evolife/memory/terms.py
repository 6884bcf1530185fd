"""The words that entries are indexed under, and searched by."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from evolife.words import LEAD_IN, OWNERS, QUALIFIERS, joined, stems

FILLER = LEAD_IN | OWNERS | QUALIFIERS | {"did", "it", "last", "of", "saw", "was", "what"}
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{3,}")  # Thai, Lao, kana and Han
MOST_SOUGHT = 12


def terms(names: Iterable[str], *prose: str) -> str:
    """Names are also indexed with their spaces closed, so "armchair" finds "arm chair"."""
    names = list(names)
    found = [term for text in (*names, *prose) for term in _split(text)]
    found += [term for name in names for term in _closed_up(name)]
    return " ".join(dict.fromkeys(found))


@lru_cache  # each store is searched for the same text
def expressions(text: str) -> Sequence[str]:
    """FTS5 queries: for entries with all the telling words of `text`, and then with any."""
    said = _split(text)
    telling = ([word for word in said if word not in FILLER] or said)[:MOST_SOUGHT]
    if not telling:
        return []
    whole, others = _quoted([_token(joined(text))]), [*telling, *_closed_up(text)[:MOST_SOUGHT]]
    every = f"({' AND '.join(_quoted(telling))}) OR {whole[0]}"
    return [every] if len(said) == 1 else [every, " OR ".join(_quoted(others))]


def _quoted(words: Iterable[str]) -> list[str]:
    return [f'"{word}"' for word in words]


def _split(text: str) -> list[str]:
    return [_token(part) for stem in stems(text) for part in _parts(stem) if _token(part)]


def _parts(stem: str) -> Iterator[str]:
    """Where a script has no spaces, each pair of characters stands for a word."""
    if UNSPACED.search(stem):
        yield from map("".join, pairwise(stem))
    else:
        yield stem


def _closed_up(name: str) -> list[str]:
    return [_token(term) for term in (joined(name), *map("".join, pairwise(stems(name)))) if term]


def _token(word: str) -> str:
    """Without what the index would take for a break between two words."""
    return re.sub(r"[^0-9a-z\x80-\ud7ff\ue000-\U0010ffff]", "", word)
