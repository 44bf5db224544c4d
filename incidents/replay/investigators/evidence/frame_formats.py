"""How each language, and its popular formatters, prints one stack frame.

A pattern captures `path`, `line` and `name` (the function), or as many of them as are printed.
"""

import re
from typing import NamedTuple

PATH = r"(?<![\w@.+~/\\!-])(?P<path>(?:[A-Za-z]:|file:|webpack:|phar:)?[\w@.+~/\\!-]{1,300}"
"""Opens the `path` group. The pattern that uses it adds a suffix and closes the group."""
_LINE = r"(?P<line>\d{1,8})"


class FrameFormat(NamedTuple):
    pattern: re.Pattern[str]
    innermost_last: bool = False
    """The frames are printed from the outermost call to the innermost."""
    has_message: bool = False
    """The line also holds the error's message, so it begins a traceback."""


def _format(pattern: str, **options: bool) -> FrameFormat:
    return FrameFormat(re.compile(pattern), **options)


PYTHON = _format(
    rf'File "(?P<path>[^"\n]{{1,300}})"(?:, line {_LINE}|(?= in ))(?:,? in (?P<name>\S+))?',
    innermost_last=True,
)
# pytest, IPython and Rich. A frame in Rich's box may have lost its spaces to a line break.
PYTHON_FORMATTED = _format(
    rf"(?:File )?{PATH}\.py):{_LINE}(?:[:,]? ?in ?(?P<name>[\w<>.]+)|(?= +│$))", innermost_last=True
)
# Java, Kotlin, Scala, Groovy and Clojure.
JVM = _format(
    r"(?:\bat |(?<![^\s=]))(?:[\w.@-]{0,99}/){0,2}(?P<owner>[\w$.]{1,300})\.(?P<name>[\w$<>-]+)"
    rf"\((?P<path>[\w$-]+\.(?:java|kts?|scala|groovy|clj))(?::{_LINE})?\)"
)
# Without debug symbols, .NET prints the class and no file.
DOTNET = _format(
    r"\bat (?:async )?(?:[\w<>\[\],?]+ )?(?P<owner>[A-Z][\w.`+<>]{1,300}?)\.\.?(?P<name>[\w<>|]+)"
    r"(?:\[\w+(?:,\w+)*\])?(?: (?=.* in ))?\([^():]*\)(?:\+MoveNext\(\))?"
    rf"(?:(?: \[0x\w+\])? in (?P<path>[^\n]{{1,300}}?\.(?:cs|fs|vb|cshtml|razor))"
    rf":(?:line )?{_LINE}|$)"
)
RUST_PANIC = _format(
    rf"panicked at (?:'.{{0,300}}', )?{PATH}\.rs):{_LINE}(?::\d+)?", has_message=True
)
RUST = _format(rf"\bat {PATH}\.rs):{_LINE}(?::\d+)?$")
# JavaScript and TypeScript. Frames from JSON are rewritten in this form too.
V8 = _format(
    r"\bat (?:async |new )?(?P<name>[^\s(]+(?:\(anonymous function\)\S*)?)(?: \[as \S+\])? "
    rf"\((?!eval )(?P<path>[^\n]{{1,300}}?):{_LINE}(?::\d+)?\)"
)
V8_ANONYMOUS = _format(rf"\bat (?:async )?{PATH}):{_LINE}:\d+")
_RUBY = (
    rf"(?:(?<!\S)(?P<gem>[\w-]{{1,99}}) \(\d[\w.]*\) )?{PATH}):{_LINE}:in [`'](?P<name>[^'\n]+)'"
)
RUBY_ERROR = _format(rf"{_RUBY}: ", has_message=True)
RUBY_NUMBERED = _format(rf"\b\d+: from {_RUBY}", innermost_last=True)
RUBY = _format(rf"(?:from )?{_RUBY}")
# PHP names the function that the line calls, not the one that it is in, so the name is left out.
PHP = _format(rf"#\d+ (?P<path>\S[^\n(]{{0,300}}\.php)\({_LINE}\)")
PHP_XDEBUG = _format(rf"\b\d+\. \S+\(.{{0,300}}\) {PATH}\.php):{_LINE}$", innermost_last=True)
PHP_ERROR = _format(
    rf"(?<!thrown )(?<!called )\b(?:in |at |file=){PATH}\.php)(?::| on line | line ){_LINE}",
    has_message=True,
)
# Elixir and Erlang.
BEAM = _format(
    rf"(?:\(\w+(?: [\w.-]+)?\) )?{PATH}\.(?:exs?|erl|h?eex)):{_LINE}: "
    r"(?:anonymous fn\S* in )?(?:(?P<name>[:A-Z][\w.?!]*)[/(]|\(\w+\)$|anonymous fn)"
)
# C and C++, from gdb and the sanitizers.
NATIVE = _format(
    r"#\d+ +(?:0x\w+ in )?(?P<name>[\w:~]+).{0,300}? "
    rf"{PATH}\.(?:cc?|cpp|cxx|h|hpp)):{_LINE}"
)
GO = _format(rf"(?<!\S){PATH}\.go):{_LINE}(?: \+0x\w+| \(0x\w+\)|$)")
# Node's heading for an uncaught error, and the items of a trace that Monolog wrote as JSON.
LOCATION = _format(rf"^\s*{PATH}\.(?:[cm]?[jt]sx?|php)):{_LINE}$")

FORMATS = [
    *(PYTHON, PYTHON_FORMATTED, JVM, DOTNET, RUST_PANIC, RUST, V8, V8_ANONYMOUS),
    *(RUBY_ERROR, RUBY_NUMBERED, RUBY, PHP, PHP_XDEBUG, PHP_ERROR, BEAM, NATIVE, GO, LOCATION),
]
"""A line is read by the first format that matches it."""

_MAY_BE_FRAME = re.compile(r'[^\d\s][:(]\d|:line \d|File "| on line |\)$')


def match_frame(line: str) -> tuple[FrameFormat, re.Match[str]] | None:
    """The format of the first frame in `line`, and its match."""
    for form in FORMATS if _MAY_BE_FRAME.search(line) else ():
        if found := form.pattern.search(line):
            return form, found
    return None
