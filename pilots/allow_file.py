"""The allow-list file: one voter a line, as `id` or `login:id`, with `#` comments.

Errors give line numbers and never repeat a line, as the list names people.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pilots.lib.errors import InvalidFile, Problem, UsageError
from pilots.lib.ids import parse_id

MAX_BYTES = 1024 * 1024

_LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}"
_ENTRY = re.compile(rf"(?P<alone>[0-9]+)|@?(?P<login>{_LOGIN})(?:\s*:\s*(?P<id>[0-9]+))?")
_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")


class AllowFileEntry(NamedTuple):
    """One voter. The id identifies them; the login is a label, and may be empty."""

    line: int
    user_id: int | None
    login: str


def parse_allow_list(text: str, name: str) -> list[AllowFileEntry]:
    """Parse every entry, in order and with duplicates. Errors call the text `name`."""
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise UsageError(f"{name} is over the limit of {MAX_BYTES // 1024:,} KiB")
    entries, problems = [], []
    for number, line in enumerate(_LINE_END.split(text), 1):
        if not (content := _content(line)):
            continue
        if not (match := _ENTRY.fullmatch(content)):
            problems.append(Problem(number, "expected a user id, login:id or a login"))
            continue
        digits = match["alone"] or match["id"]
        try:
            user_id = parse_id(digits) if digits else None
        except UsageError:
            problems.append(Problem(number, "a user id must be from 1 to 2^63-1"))
        else:
            entries.append(AllowFileEntry(number, user_id, match["login"] or ""))
    if problems:
        raise InvalidFile(name, problems)
    return entries


def resolved_entries(entries: Sequence[AllowFileEntry], name: str) -> list[AllowFileEntry]:
    """Return the entries, or raise if one lacks an id: a login can pass to someone else."""
    advice = "a login needs its user id; run `graft pilot allow-list resolve`"
    if problems := [Problem(entry.line, advice) for entry in entries if entry.user_id is None]:
        raise InvalidFile(name, problems)
    return list(entries)


def with_entries(text: str, entries: Sequence[AllowFileEntry]) -> str:
    """Rewrite each entry's line as `login:id`, keeping comments and line endings."""
    by_line: Mapping[int, AllowFileEntry] = {entry.line: entry for entry in entries}
    return "".join(
        line.replace(_content(line), f"{entry.login}:{entry.user_id}", 1)
        if (entry := by_line.get(number))
        else line
        for number, line in enumerate(_LINE_END.split(text), 1)
    )


def _content(line: str) -> str:
    return line.removeprefix("\ufeff").partition("#")[0].strip()
