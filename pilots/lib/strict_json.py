"""Parse JSON that people and their tools write, refusing what would be silently misread."""

import json
from codecs import BOM_UTF8
from collections import Counter
from typing import Any

from pydantic_core import from_json


class RepeatedKey(ValueError):
    """Parsers disagree on which of the two values counts."""


def parse_json(content: bytes) -> Any:
    """Parse UTF-8, with or without a BOM, or raise `ValueError`."""
    content = content.removeprefix(BOM_UTF8)
    # Parse twice: pydantic refuses NaN, lone surrogates and deep nesting, and `json` repeated keys.
    value = from_json(content, allow_inf_nan=False)
    # Skip the second parse if there are too few commas for a repeated key, as on most lines of an
    # import.
    if not isinstance(value, dict) or content.count(b",") >= len(value):
        _key_checker.decode(content.decode())
    return value


def _check_keys(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RepeatedKey(f"the key {key[:60]!r} is repeated")


_key_checker = json.JSONDecoder(object_pairs_hook=_check_keys)
