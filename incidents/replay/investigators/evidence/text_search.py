"""Split logs and code into stemmed words, and rank texts against a query with BM25."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from incidents.replay.investigators.evidence.weights import BM25_B, BM25_K1

_Key = TypeVar("_Key")

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,60}")
_PIECE = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+")
_ENDING = re.compile(r"(?<=...)(?:ations?|ating|ated|ates?|ing|ies|ied|ers?|ed|es|(?<!s)s|e|y)$")
_COMMON = """
    about after again alert all also and any app are been before but call can cannot class const
    could critical debug def did does else env environment err error exception fail failed failing
    failure false fatal file firing fix for from func function get had has have http https import
    info int into its last let level line log logger may message more most msg must new nil none
    not now null once one only our out over private prod production public recent return self
    service severity should since some started static status str string summary than that the their
    them then there they this time timestamp traceback true use utc var void warn warning was were
    what when which while will with would you
    annotations complain customer labels morning opened respond since starts support svc ticket
    today triggered yesterday say said see seem show look like just still because here how why
    recover recovered
"""


def _stem(word: str) -> str:
    return _ENDING.sub("", word.lower())


_STOP = frozenset(map(_stem, _COMMON.split()))


def words(text: str) -> set[str]:
    """Stems of the words in `text`. `parseCoupon` and `parse_coupon` give the same three."""
    return set().union(*map(_of_name, set(_NAME.findall(text))))


def names(text: str) -> set[str]:
    return set(_NAME.findall(text))


def relevance(texts: Mapping[_Key, str], query: Mapping[str, float]) -> dict[_Key, float]:
    """Each text's BM25 score for the query's weighted words."""
    counts = {key: _count(text, query) for key, text in texts.items()}
    spread = Counter(word for found, _ in counts.values() for word in found)
    rarity = {word: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for word, n in spread.items()}
    usual = sum(length for _, length in counts.values()) / max(len(texts), 1) or 1
    return {
        key: math.fsum(
            query[word] * rarity[word] * n / (n + BM25_K1 * (1 - BM25_B + BM25_B * length / usual))
            for word, n in found.items()
        )
        for key, (found, length) in counts.items()
    }


def _count(text: str, query: Mapping[str, float]) -> tuple[Counter[str], int]:
    """How often `text` has each word of the query, and how many words it has in all."""
    found: Counter[str] = Counter()
    length = 0
    for name, times in Counter(_NAME.findall(text)).items():
        for word in _of_name(name):
            length += times
            if word in query:
                found[word] += times
    return found, length


@lru_cache(maxsize=50_000)
def _of_name(name: str) -> frozenset[str]:
    if sum(map(str.isdigit, name)) > 2:
        return frozenset()
    pieces = _PIECE.findall(name)
    stems = {_stem(piece) for piece in [*pieces, "".join(pieces)] if len(piece) > 2}
    return frozenset(stems - _STOP)
