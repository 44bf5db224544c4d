"""Escape untrusted text for Markdown, and lay out tables."""

import re
from collections.abc import Iterable, Sequence

from pilots.lib.terminal import one_line

# These are no markup, and stay readable in a terminal: `snake_case`, `acme/api#11` and `$5`.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&@]|(?<![^\W_])[_#]|[_#](?![^\W_])|\$(?![0-9])|:(?=//)|(?<=www)\.|^[-+=]"
)
_COMMAND = re.compile(r"(`graft [a-z0-9 -]+`)")


def escape(text: str) -> str:
    """Put outside text on one line, with nothing in it read as markup, a URL or a mention."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def escape_around_commands(text: str) -> str:
    """Like `escape`, but a `graft` command in backticks stays code, so that it can be copied."""
    return "".join(
        part if _COMMAND.fullmatch(part) else _MARKUP.sub(r"\\\g<0>", part)
        for part in _COMMAND.split(one_line(text))
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table padded to read well in a terminal too. Cells are Markdown already."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
