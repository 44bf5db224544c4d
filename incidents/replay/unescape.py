"""Strip escapes and accents from text, so that masking finds a value however a log encoded it."""

import html
import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

_BYTE = r"(?:%(?:25)?|\\{1,4}x)"
_UNIT = r"(?:\\|%(?:25)?5[cC]){1,4}u"  # its backslash may be escaped too, as in JSON in a URL
# Matches one escaped or non-ASCII character. An escape may be escaped again, as in nested JSON.
_ENCODED = re.compile(
    r"(?=[%\\&'\x1b\x80-\U0010ffff])(?:"
    r"(?P<colour>(?:\x1b|\\{1,4}u001[bB])\[[0-9;]{0,20}m)"
    rf"|(?P<units>(?:{_UNIT}[dD][89abAB][0-9a-fA-F]{{2}})?{_UNIT}[0-9a-fA-F]{{4}})"
    rf"|(?P<bytes>{_BYTE}(?:[c-fC-F][0-9a-fA-F](?:{_BYTE}[89abAB][0-9a-fA-F]){{0,3}}"
    r"|[0-9a-fA-F]{2}))"
    r"|(?P<entity>&#?[A-Za-z0-9]{1,8};)"
    r"|(?P<space>\\{1,4}[nrt])"
    r"|\\{1,4}[\"']?|''|[^\x00-\x7f])"
)
_STRAY_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
"""Reads each byte that was not UTF-8 as Latin-1."""


class PlainLine:
    """An unescaped line, with a map from each character to its place in the original."""

    def __init__(self, line: str, offset: int = 0) -> None:
        parts, done = [], 0
        self._origins = array("Q")
        for found in _ENCODED.finditer(line):
            start, end = found.span()
            letters = _plain(found[0], found.lastgroup)
            parts += [line[done:start], letters]
            self._origins.extend(range(offset + done, offset + start))
            self._origins.extend([offset + start] * len(letters))
            done = end
        self._origins.extend(range(offset + done, offset + len(line) + 1))
        self.text = "".join(parts) + line[done:]

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Map the non-empty span `self.text[start:end]` to its span in the original text."""
        origins = self._origins
        return origins[start], origins[bisect_right(origins, origins[end - 1])]


def unescaped_lines(text: str) -> Iterator[PlainLine]:
    """Yield the unescaped form of each line that has an escape or a non-ASCII character."""
    offset = 0
    for line in text.split("\n"):
        if _ENCODED.search(line):
            yield PlainLine(line, offset)
        offset += len(line) + 1


@lru_cache(maxsize=20_000)
def _plain(encoded: str, kind: str | None) -> str:
    match kind:
        case "colour" | "space":
            return " "
        case "bytes":
            digits = "".join(re.findall(rf"{_BYTE}(..)", encoded))
            letters = bytes.fromhex(digits).decode(errors="surrogateescape")
        case "units":
            letters = bytes.fromhex(re.sub(_UNIT, "", encoded)).decode("utf-16-be", "surrogatepass")
        case "entity":
            letters = html.unescape(encoded)
        case _:
            letters = encoded[-1]
    # Drop backslashes, since each layer of escaping changes their number.
    letters = unicodedata.normalize("NFKD", letters.translate(_STRAY_BYTES)).replace("\\", "")
    # ASCII keeps its case, which is part of a credential's shape.
    return "".join(
        letter if letter.isascii() else letter.casefold()
        for letter in letters
        if not unicodedata.combining(letter)
    )
