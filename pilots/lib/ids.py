"""Parse GitHub's numeric ids, within what a database column holds, and repository names."""

import re

from pilots.lib.errors import UsageError

MAX_ID = 2**63 - 1
MAX_NUMBER = 2**31 - 1
"""The largest pull request number."""


def parse_id(text: str) -> int:
    if re.fullmatch(r"[0-9]{1,19}", text.strip()) and 0 < int(text) <= MAX_ID:
        return int(text)
    raise UsageError(f"{text[:40]!r} is not a whole number from 1 to 2^63-1")


def parse_full_name(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,100}/(?!\.\.?$)[\w.-]{1,100}", text, re.ASCII):
        raise UsageError(f"{text[:60]!r} is not a repository in the form OWNER/NAME")
    return text
