"""The words that a log line and a piece of code can have in common."""

import re
from functools import lru_cache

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
"""


def _stem(word: str) -> str:
    return _ENDING.sub("", word.lower())


_STOP = frozenset(map(_stem, _COMMON.split()))


def words(text: str) -> set[str]:
    """Stems of the words in `text`. `parseCoupon` and `parse_coupon` give the same three."""
    return set().union(*map(_of_name, set(_NAME.findall(text))))


def names(text: str) -> set[str]:
    return set(_NAME.findall(text))


@lru_cache(maxsize=50_000)
def _of_name(name: str) -> frozenset[str]:
    if sum(map(str.isdigit, name)) > 2:
        return frozenset()
    pieces = _PIECE.findall(name)
    stems = {_stem(piece) for piece in [*pieces, "".join(pieces)] if len(piece) > 2}
    return frozenset(stems - _STOP)
