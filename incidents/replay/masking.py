"""Replace identifiers, addresses and credentials with stable placeholders."""

import html
import ipaddress
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, quote_plus

from incidents.replay.mask_rules import RULES
from incidents.replay.unescape import PlainLine, unescaped_lines
from pilots.lib.errors import UsageError
from pilots.lib.files import read_text

IDENTIFIERS = "identifiers.json"
MAX_BYTES = 1024 * 1024
MAX_IDENTIFIERS = 10_000
MIN_LENGTH, MAX_LENGTH = 3, 200

_PLACEHOLDER = re.compile(r"\[\[[A-Z0-9_]{1,40}_[0-9]{1,9}\]\]")
_Escapes = list[Callable[[str], str]]
_MARKUP: _Escapes = [str, html.escape, lambda text: text.replace("'", "''")]
_ESCAPES: _Escapes = [
    *_MARKUP,
    quote,
    quote_plus,
    lambda text: quote(quote(text)),
    lambda text: json.dumps(text)[1:-1],
]


class Masker:
    """Gives each value one placeholder, such as `[[CUSTOMER_1]]`, and can put it back."""

    def __init__(self, identifiers: Mapping[str, Sequence[str]]) -> None:
        self._labels = {
            spelling.lower(): _label(label)
            for label, values in identifiers.items()
            for value in values
            for spelling in _spellings(value)
        }
        self._own = re.compile(_any_of(sorted(self._labels)), re.IGNORECASE)
        # Use ID for a label that holds an identifier: `acme hosts` would leak `acme`.
        harmless = {label: not self._own.search(label) for label in set(self._labels.values())}
        self._labels = {k: label if harmless[label] else "ID" for k, label in self._labels.items()}
        self._placeholders: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def mask(self, text: str) -> str:
        """Mask the text, keeping its line numbers. Idempotent."""
        parts, done = [], 0
        for start, end, label in self._merged_spans(text):
            masked = re.sub(
                r"[^\r\n]+",
                lambda line, label=label: self._placeholder(line[0], label),  # type: ignore[misc]
                text[start:end],
            )
            parts += [text[done:start], masked]
            done = end
        return "".join(parts) + text[done:]

    def unmask(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._values.get(found[0], found[0]), text)

    def _merged_spans(self, text: str) -> list[tuple[int, int, str]]:
        """Merge overlapping matches, so that masking one leaves no part of another behind."""
        merged: list[tuple[int, int, str]] = []
        for start, end, label in sorted(self._spans(text), key=lambda span: (span[0], -span[1])):
            if merged and start < merged[-1][1]:
                start, last_end, label = merged.pop()
                end = max(end, last_end)
            merged.append((start, end, label))
        return merged

    def _spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        for found in _PLACEHOLDER.finditer(text):
            if found[0] in self._values:
                yield *found.span(), "ID"
        # Search the raw text as well as the unescaped: `%ac` in `100%acme` is no escape.
        yield from self._matches(text)
        for line in unescaped_lines(text):
            for start, end, label in self._matches(line.text):
                yield *line.origin(start, end), label

    def _matches(self, text: str) -> Iterator[tuple[int, int, str]]:
        position = 0
        while own := self._own.search(text, position):
            yield *own.span(), self._labels.get(own[0].lower(), "ID")
            position = own.start() + 1
        for label, pattern in RULES:
            for found in pattern.finditer(text):
                start, end = found.span(found.lastindex or 0)
                if start < end and (label != "IP" or _is_address(text[start:end])):
                    yield start, end, label

    def _placeholder(self, value: str, label: str) -> str:
        if value in self._values:
            return value
        value = self.unmask(value)
        if value not in self._placeholders:
            self._counts[label] += 1
            self._placeholders[value] = f"[[{label}_{self._counts[label]}]]"
            self._values[self._placeholders[value]] = value
        return self._placeholders[value]


def _label(name: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", PlainLine(name).text.upper()).strip("_")[:30] or "ID"


@lru_cache(maxsize=MAX_IDENTIFIERS)  # each investigation has a masker of its own
def _spellings(value: str) -> frozenset[str]:
    # A backslash or percent sign may be literal, as in `CORP\tom`, or start an escape. Try both.
    literal = "".join(PlainLine(letter).text for letter in value)
    # Add twice-escaped forms, such as HTML inside a URL, which unescaping once does not undo.
    inner = {escape(text) for text in (value, value.lower(), value.upper()) for escape in _MARKUP}
    outer = {escape(text) for text in inner for escape in _ESCAPES}
    forms = {value, literal, *(PlainLine(text).text for text in outer)}
    return frozenset(form.replace(" ", space) for form in forms for space in " +" if form.strip())


def _any_of(words: Sequence[str], depth: int = 0) -> str:
    """Build a regex that matches the longest of the words. A shallow trie keeps it fast."""
    if depth == 3 or len(words) < 8:
        return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) if words else "(?!)"
    rests: dict[str, list[str]] = {}
    for word in words:
        rests.setdefault(word[:1], []).append(word[1:])
    return "|".join(
        f"{re.escape(first)}(?:{_any_of(rests[first], depth + 1)})"
        for first in sorted(rests, reverse=True)
    )


def _is_address(text: str) -> bool:
    """Whether this is an IP address, with or without a port, and not a time or `Face::Add`."""
    for candidate in (text, text.rpartition(":")[0], text.removeprefix(":")):
        try:
            ipaddress.ip_address(candidate)
        except ValueError:
            continue
        return len(candidate) > 4 and any(map(str.isdigit, candidate))
    return False


def read_identifiers(path: Path) -> dict[str, list[str]]:
    """Read `{"label": ["value", ...]}`. No error repeats a value."""
    shape = f'{path}: must be {{"label": ["value", ...]}}'
    try:
        # Parse into pairs, since a dictionary would drop the values of a repeated label.
        pairs = json.loads(
            read_text(path, max_bytes=MAX_BYTES), object_pairs_hook=tuple, parse_int=str
        )
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}: line {error.lineno}: not JSON: {error.msg}") from None
    except RecursionError:
        raise UsageError(shape) from None
    if not isinstance(pairs, tuple):
        raise UsageError(shape)
    identifiers: dict[str, list[str]] = {}
    for label, given in pairs:
        for value in given if isinstance(given, list) else [given]:
            if not isinstance(value, str):
                raise UsageError(shape)
            if not MIN_LENGTH <= len(value.strip()) <= MAX_LENGTH or not value.isprintable():
                raise UsageError(
                    f"{path}: each value of {label[:40]!r} must be one line "
                    f"of {MIN_LENGTH} to {MAX_LENGTH} characters"
                )
            identifiers.setdefault(label, []).append(value.strip())
    if sum(map(len, identifiers.values())) > MAX_IDENTIFIERS:
        raise UsageError(f"{path} is over the limit of {MAX_IDENTIFIERS:,} values")
    return identifiers
