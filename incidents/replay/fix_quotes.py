"""Refuse evidence that quotes the fix: its commit id, its subject, or a line of its diff."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from incidents.replay.bundle import DAMAGED, MAX_LINE_BYTES, list_bundle, open_evidence
from incidents.replay.repository import GitRepository
from pilots.lib.errors import UsageError

SHORT_ID = 7
MIN_LENGTH = 12
"""A line or subject with fewer characters could be in a log by chance, unless it is in a diff."""
_LAYOUT = re.compile(r"[\s\0\\\"']+")


def refuse_quotes(
    bundle: Path, repository: GitRepository, *, revision: str, fix: str, paths: list[str]
) -> None:
    """Raise if the bundle quotes the fix. `paths` leave out tests, which may quote the logs."""
    diff = repository.git("diff-tree", "-p", "-U0", f"{fix}^", fix, "--", *paths).split("\n")
    changed = [line for line in diff if re.match(r"[+-](?!\+\+ |-- )", line)]
    diff_lines = {line for line in map(_squeezed, changed) if re.search(r"\w\w", line)}
    new_lines = _absent_at(revision, [line[1:] for line in changed if line[0] == "+"], repository)
    quotes = {
        "commit id": rf"(?i)(?<![0-9a-f]){fix[:SHORT_ID]}",
        "subject": _any_of(_new_subject(repository, revision, fix)),
        "code": _any_of(new_lines),
    }
    patterns = {what: re.compile(pattern) for what, pattern in quotes.items()}

    for file in list_bundle(bundle):
        # Line 0 is the file's name, which the investigator sees too.
        for number, line in enumerate(chain([str(file)], _lines(bundle / file))):
            squeezed = _squeezed(line)
            quoted = ["diff"] if squeezed in diff_lines else []
            quoted += [w for w, p in patterns.items() if p.search(line) or p.search(squeezed)]
            if quoted:
                place = f"line {number}" if number else "its name"
                raise UsageError(
                    f"{file}: {place} quotes the fix's {quoted[0]}, which gives the answer "
                    "away: leave out all that was written after the cause was found"
                )


def _absent_at(revision: str, lines: list[str], repository: GitRepository) -> list[str]:
    """The lines that are not in the revision. Those that are may be in a genuine traceback."""
    wanted = {line.strip() for line in lines if len(_squeezed(line)) >= MIN_LENGTH}
    if not wanted:
        return []
    search = ["grep", "-hIF", "--no-color", "-f", "-", revision, "--"]
    present = repository.git(*search, stdin="\n".join(wanted), ok=(0, 1))
    return [line for line in wanted if line not in present]


def _new_subject(repository: GitRepository, revision: str, fix: str) -> list[str]:
    """The fix's subject, unless an earlier commit shares it and so may be in a deploy log."""
    subject = repository.subject(fix)
    earlier = repository.git(
        "rev-list", "-1", "--fixed-strings", f"--grep={subject}", revision, "--"
    )
    return [] if earlier else [subject]


def _any_of(texts: list[str]) -> str:
    distinctive = (text for text in map(_squeezed, texts) if len(text) >= MIN_LENGTH)
    return "|".join(map(re.escape, distinctive)) or "(?!)"


def _squeezed(text: str) -> str:
    """Drop what indenting, quoting in JSON or saving as UTF-16 would add to the text."""
    return _LAYOUT.sub("", text)


def _lines(path: Path) -> Iterator[str]:
    with open_evidence(path) as file:
        try:
            while line := file.readline(MAX_LINE_BYTES):
                yield line.decode(errors="surrogateescape")
        except DAMAGED:
            raise UsageError(f"{path.name} is cut short or damaged") from None
