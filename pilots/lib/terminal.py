"""Escape control characters in output, and draw progress bars."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Controls (but for tab and newline), direction overrides, and lone surrogates.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)

Progress = Callable[[int, int | None], None]
"""A callback that takes the amount done, and the total if it is known."""


def terminal_safe(text: str) -> str:
    """Spell out control characters as `\\uXXXX`, which also leaves JSON's meaning as it was."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str) -> str:
    """Make outside text safe to put inside a line of output."""
    return terminal_safe(" ".join(text.split()))


def no_progress(done: int, total: int | None) -> None:
    """A `Progress` that shows nothing."""


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Draw a bar on stderr while the block runs, if it is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    from rich import console, markup, progress  # slow to import, and most runs have no terminal

    with progress.Progress(
        console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(markup.escape(one_line(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
