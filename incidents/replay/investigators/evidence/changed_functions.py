"""Group a file's diff hunks by the function that they change."""

import re
from dataclasses import dataclass, field

from incidents.replay.investigators.evidence.source_files import Hunk, SourceFile

CONTEXT = 30

_LOGIC = re.compile(
    r"\b(?:if|elif|elsif|unless|while|for|case|when|and|or)\b|&&|\|\||[=!]=|\\[sdwb]|\[\^"
)


@dataclass
class Edit:
    """The changes to one function."""

    source: SourceFile
    name: str
    lines: range
    line: int
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    numbers: set[int] = field(default_factory=set)
    """The lines that were added, or that follow a removal."""

    def holds(self, line: int) -> bool:
        """Whether `line` is in this function, and not in one that is nested in it."""
        return self.source.function_at(line)[1] == self.lines

    @property
    def text(self) -> str:
        """The text to search: the name, the lines around the change, and the removed lines."""
        start = max(self.lines.start, self.line - CONTEXT)
        stop = min(self.lines.stop, self.line + CONTEXT)
        kept = self.source.lines[start - 1 : stop - 1]
        return "\n".join([self.name, self.name, *kept, *self.removed])

    @property
    def logic(self) -> int:
        """How many of the changed lines hold a branch, a comparison or a regular expression."""
        return sum(bool(_LOGIC.search(line)) for line in self.added + self.removed)


def find_edits(source: SourceFile, hunks: list[Hunk]) -> list[Edit]:
    edits: dict[range, Edit] = {}
    for hunk in hunks:
        for part in _by_function(source, hunk):
            if effect := part.effect(source):
                name, lines = source.function_at(effect.line)
                edit = edits.setdefault(lines, Edit(source, name, lines, effect.line))
                edit.numbers.update(
                    range(part.line, part.line + len(part.added)) or [part.line + 1]
                )
                edit.added += effect.added
                edit.removed += effect.removed
    return list(edits.values())


def _by_function(source: SourceFile, hunk: Hunk) -> list[Hunk]:
    """Split the hunk wherever it enters another definition."""
    parts = [Hunk(hunk.line, [], hunk.removed)]
    for number, line in enumerate(hunk.added, hunk.line):
        if number > hunk.line and source.function_at(number) != source.function_at(number - 1):
            parts.append(Hunk(number))
        parts[-1].added.append(line)
    return parts
