"""Find the functions, comments and real changes in a source file, in any common language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

_CODE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|java|kts?|scala|groovy|clj|go|rb|erb|rake|php|rs|cs|c|cc|cpp|cxx|h|hpp|exs?|erl|fs"
    r"|sh|sql|vue|html|j2|jinja2?|tmpl)$"
)
_SETTINGS = re.compile(
    r"(?i)\.(?:ya?ml|toml|ini|cfg|conf|properties|env|tf|tfvars)$|(?:^|/)(?:\.env|dockerfile)"
    r"|(?:conf|settings|flags)[^.]*\.(?:json|xml)$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package(?:-lock)?\.json|pyproject\.toml|setup\.(?:py|cfg)|pom\.xml|go\.(?:mod|sum)"
    r"|tox\.ini|mkdocs\.yml|requirements\.txt|_*version_*\.\w+|[^/]*\.(?:lock|gemspec|gradle))$"
)
COPIED = re.compile(r"(?:^|/)(?:vendor|node_modules|dist)/")
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|async|private|public|protected|internal|static|final|abstract|override"
    r"|suspend|unsafe|pub(?:\(\w+\))?) )*"
    r"(?:(?:defp?|fn|fun|func|function\*?|class|module) +(?:\([^)]*\) *|self\.)?(\w+)"
    # A method whose signature goes on past this line, or whose brace is on the next.
    r"|(?:public|private|protected|internal) (?:[\w<>\[\],.?@]+ +){0,6}"
    r"(\w+)(?:<[\w, ]+>)?\((?!.*[^)];$)"
    r"|(?:(?:const|let|var) )?[\w.]*?(\w+) *[=:] *(?:async )?(?:function\b|\([^()]*\) *=>)"
    r"|(?!(?:if|for|while|switch|catch|else|return|new|try|throw)\b|synchronized *\()"
    r"(?:[\w<>\[\],.?@]+ +){0,5}(\w+) *\([^;()]*\)[\w ,.:<>\[\]]*\{$)"
)
_CONSTANT = re.compile(r"(?:(?:export|const|let|var|pub|static) )*(\w+)(?:: [^=]+)? = ")
_CONTINUATION = re.compile(r"\s*(?:[{})\]]|(?:end|rescue|ensure|where)\b(?! *[=.(]))")
"""A line that belongs to a definition although it is indented no further."""
_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*|$)")
_IMPORT = re.compile(r"\s*(?:import |from \S+ import |package |require[ _]|us(?:e|ing) [\w.:\\]+;)")
_ANNOTATION = re.compile(r"@\w+ (?=\w)|\bfinal ")
_TYPE = r"(?:[\w.\"]+(?:\[[^=:]*\])?)(?: \| [\w.\"]+)*"
_HINT = re.compile(rf" -> {_TYPE}|(?<=\w): {_TYPE}(?=,|\)| =|$)|  # .*|.*TYPE_CHECKING:")
_GENERATED = re.compile(r"DO NOT EDIT|@generated|(?i:auto-?generated)")


def is_code(path: str) -> bool:
    """Whether the file is the project's own source: not a manifest, a vendored copy or a build."""
    return bool(_CODE.search(path)) and not (_MANIFEST.search(path) or COPIED.search(path))


def is_settings(path: str) -> bool:
    return bool(_SETTINGS.search(path)) and not _MANIFEST.search(path)


@dataclass
class Definition:
    name: str
    first: int
    last: int
    indent: int


@dataclass
class SourceFile:
    path: str
    lines: list[str]

    @cached_property
    def _owners(self) -> list[Definition]:
        """For each line, the innermost definition that holds it, judged by indentation."""
        owners: list[Definition] = []
        enclosing = [Definition("", 1, 1, -1)]
        for number, line in enumerate(self.lines, 1):
            if number not in self.prose and not _CONTINUATION.match(line):
                indent = len(line) - len(line.lstrip())
                while enclosing[-1].indent >= indent:
                    enclosing.pop()
                found = _DEFINITION.match(line[:200]) or _CONSTANT.match(line[:200])
                if found or not indent:
                    name = found[found.lastindex or 0] if found else ""
                    enclosing.append(Definition(name, number, number, indent))
            for definition in enclosing:
                definition.last = number
            owners.append(enclosing[-1])
        return owners

    @cached_property
    def prose(self) -> set[int]:
        """The line numbers of blanks, comments and docstrings."""
        numbers, inside, python = set(), False, self.path.endswith(".py")
        for number, line in enumerate(self.lines, 1):
            opens = line.lstrip().startswith(('"""', 'r"""') if python else "/*")
            if inside or opens or _COMMENT.match(line):
                numbers.add(number)
            if python:
                inside ^= line.count('"""') % 2 == 1
            else:
                inside = (inside or opens) and "*/" not in line
        return numbers

    @property
    def is_generated(self) -> bool:
        return bool(_GENERATED.search("\n".join(line[:200] for line in self.lines[:15])))

    def function_at(self, line: int) -> tuple[str, range]:
        """The name and lines of the function, class or top-level statement that holds `line`."""
        owner = self._owners[min(max(line, 1), len(self.lines)) - 1]
        return owner.name, range(owner.first, owner.last + 1)

    @cached_property
    def definitions(self) -> list[Definition]:
        return [one for n, one in enumerate(self._owners, 1) if one.first == n and one.name]

    def definition_of(self, name: str) -> int | None:
        return next((one.first for one in self.definitions if one.name == name), None)

    def recovers_at(self, line: int) -> bool:
        """Whether `line` is in a Go function that calls `recover()`, so is not a panic's cause."""
        return self.path.endswith(".go") and "recover()" in self.code(self.function_at(line)[1])

    def code(self, numbers: range) -> str:
        kept = (n for n in numbers if 0 < n <= len(self.lines) and n not in self.prose)
        return "\n".join(self.lines[n - 1][:300] for n in kept)


@dataclass
class Hunk:
    line: int
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def effect(self, source: SourceFile) -> "Hunk | None":
        """The hunk without comments and imports. None if only they, or the layout, changed."""
        added = {
            number: line
            for number, line in enumerate(self.added, self.line)
            if number not in source.prose and not _IMPORT.match(line)
        }
        in_prose = {self.line, self.line + 1} <= source.prose or (self.added and not added)
        removed = [
            line
            for line in self.removed
            if not (_COMMENT.match(line) or _IMPORT.match(line))
            and (not in_prose or re.search(r"[=(]", line))
        ]
        if _normalise(source, added.values()) == _normalise(source, removed):
            return None
        return Hunk(min(added, default=max(self.line, 1)), list(added.values()), removed)


def _normalise(source: SourceFile, lines: Iterable[str]) -> str:
    """The code without its layout, annotations and type hints."""
    if source.path.endswith(".py"):
        lines = (_HINT.sub("", line) for line in lines)
    return re.sub(r"[\s'\",;]", "", _ANNOTATION.sub("", "".join(lines)))
