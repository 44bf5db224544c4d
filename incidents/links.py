"""Parse the culprits from a fix's description."""

import re
from collections.abc import Collection

from pilots.lib.ids import MAX_NUMBER

MAX_CULPRITS = 5

_LINK = re.compile(
    r"""
    reverts [ \t]+ (?P<repository>[\w.-]+/[\w.-]+) \#(?P<reverted>[0-9]{1,10}) \b
    | graft-culprit: [ \t]* \#(?P<named>[0-9]{1,10}) $
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Skip comments and code blocks, where a pull request template shows its example link.
_EXAMPLE = re.compile(
    r"^[ \t]*(?:<!--.*?(?:-->|\Z)|(```|~~~)[^`\n]*$.*?(?:^[ \t]*\1|\Z))", re.MULTILINE | re.DOTALL
)


def culprits_in(body: str, names: Collection[str], own_number: int) -> list[int]:
    """Return the first five culprits in `body`. `names` are the repository's, in lower case."""
    culprits: list[int] = []
    for line in _EXAMPLE.sub("", body).splitlines():
        link = _LINK.match(line.strip())
        if link and (link["named"] or link["repository"].lower() in names):
            number = int(link["named"] or link["reverted"])
            if 0 < number <= MAX_NUMBER and number != own_number and number not in culprits:
                culprits.append(number)
        if len(culprits) == MAX_CULPRITS:
            break
    return culprits
