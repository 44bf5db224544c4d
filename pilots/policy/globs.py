"""Path patterns as in `.gitignore`, without negation."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec

MAX_WILDCARDS = 5
"""A pattern becomes a regular expression, and each `*` multiplies its worst-case backtracking."""


def check_glob(glob: str) -> str:
    """Raise `ValueError` for a pattern that would silently match nothing, or the wrong thing."""
    if glob.startswith("!"):
        raise ValueError("must not start with !, as negation is not supported")
    if glob.startswith("#"):
        raise ValueError("must not start with #; write \\# for a name that does")
    if "//" in glob or {".", ".."} & set(glob.split("/")):
        raise ValueError("must be a path from the repository's root, with no ./, ../ or //")
    if re.search(r"\{[^}]*,.*\}", glob):
        raise ValueError("must not use {a,b}; list each pattern")
    if re.search(r"\w\\[\w*]", glob):
        raise ValueError("must use / between folders, not \\")
    if sum(1 if part == "**" else part.count("*") for part in glob.split("/")) > MAX_WILDCARDS:
        raise ValueError(f"must have at most {MAX_WILDCARDS} wildcards in a pattern")
    try:
        usable = any(pattern.include for pattern in _compile((glob,)).patterns)
    except (ValueError, re.error):
        usable = False
    if not usable:
        raise ValueError("is not a gitignore pattern")
    return glob


def matches(globs: Sequence[str], path: str) -> bool:
    # Git allows a line feed in a path, but the regular expression would treat it as the end.
    return _compile(tuple(globs)).match_file(path.replace("\n", "\r"))


@lru_cache(maxsize=512)
def _compile(globs: tuple[str, ...]) -> GitIgnoreSpec:
    # Git treats `a/**/` like `a/*/`: folders only. pathspec would match the files in `a` too.
    return GitIgnoreSpec.from_lines(re.sub(r"(?<![^/])\*\*/$", "*/", glob) for glob in globs)
