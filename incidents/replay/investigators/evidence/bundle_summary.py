"""Summarise a bundle in bounded memory: logs as counted patterns, other files as passages."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from incidents.replay.investigators.evidence.file_lines import Unread
from incidents.replay.investigators.evidence.frames import find_frames, without_frames
from incidents.replay.investigators.evidence.log_entries import (
    MAX_SHAPES,
    LogEntry,
    entry_text,
    read_entries,
)
from incidents.replay.investigators.evidence.timestamps import (
    HOUR,
    find_days,
    find_stamp,
    find_time,
)
from pilots.lib.terminal import one_line

MAX_PATTERNS = 2_000
"""The limit applies per severity, so INFO lines cannot evict an error."""
MAX_NOTES = 2_000
MAX_TEXT = 24_000
MAX_QUOTE = 300
MAX_TIMES = 400
READ_IN_FULL = 200
"""After this many entries of one shape, only a weighted sample of them is parsed."""


class Role(Enum):
    ALERT = auto()
    DEPLOYS = auto()
    CHANGES = auto()
    NOTES = auto()
    LOG = auto()


class LogLevel(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2


_ROLES = {
    Role.ALERT: r"alert|alarm|\bpage[sr]?\b|pagerduty|opsgenie",
    Role.DEPLOYS: r"deploy|release|rollout|revision|versions|helm|\bargo|\b(?:ship|cd)\b",
    Role.CHANGES: r"audit|change|config|flag|setting|\benv\b|terraform|\bdiff\b",
    Role.NOTES: r"note|chat|slack|ticket|hand.?o|incident|status|maint|calendar|readme|on.?call"
    r"|\bmd\b|\beml\b|timeline|notice|support|announce",
}
_LOG_NAME = re.compile(r"(?i)log|std(?:out|err)|\.(?:out|err|jsonl|ndjson)\b")
_LEVEL = re.compile(
    r"(?i:\b(?:level|lvl|severity|levelname|loglevel)\"?[=:] ?\"?)([A-Za-z]+|[1-6]0)(?![\w-])"
    r"|\[ ?(?:\w+:)?([A-Za-z]{3,}) *\]"
    r"|\b(TRACE|DEBUG|INFO?|NOTICE|WARN(?:ING)?|WRN|ERR(?:OR)?|SEVERE|FATAL|CRIT(?:ICAL)?)\b"
    # Match a one-letter level only where glog or Tornado puts it, or an id could pass for one.
    r"|^([IWEF])\d{4} |\[([IWEF])(?:\]| \d)"
)
_LEVELS = {
    LogLevel.INFO: "trace debug info inf notice i 10 20 30",
    LogLevel.WARNING: "warn warning wrn w 40",
    LogLevel.ERROR: "err error severe fatal crit critical alert emerg panic e f 50 60",
}
_SEVERITIES = {name: level for level, text in _LEVELS.items() for name in text.split()}
_STATUS = (
    r"(?:HTTP/[\d.]+\"? |(?i:status|code)\w*\"?[=: ]+|-> |\b(?:GET|POST|PUT|PATCH|DELETE) \S+ )"
)
_FAILED = re.compile(
    rf"{_STATUS}5\d\d\b|\w(?:Error|Exception)\b|(?i:\bpanic\b|exit\D{{1,12}}[1-9]|oom.?kill"
    r"|out of memory|no space left|segfault)"
)
_TROUBLED = re.compile(
    rf"{_STATUS}4\d\d\b|(?i:(?<!\b0 )(?<!\bno )\b(?:error|fail(?:ed|ure|ing)?|refused|denied"
    r"|timed out|unable|cannot|invalid|rejected|killed|evicted|unreachable|mismatch)\b(?![=:] ?0))"
)
_VARIABLE = re.compile(r"\b[^\W\d]*\d[\w-]*|\S+@\S+|(?<=\s)'[^'\n]*'")
_EVENT = re.compile(
    r"(?i)\b(?:deploy|rollout|rolled|releas|promot|upgrad|shipped|revision|commit|sha\b|version"
    r"|reload|maintenance|config\w* (?:chang|updat|appl)|flag\b|rotated)|\(was "
)
_START = re.compile(r"(?i)start|fir(?:ed|ing)|trigger|since|opened|created|began")


class Passage(NamedTuple):
    """An entry that can be quoted. `line` is 0 for a record of a JSON document."""

    file: str
    line: int
    text: str
    time: float | None

    @property
    def message(self) -> str:
        """The text without its stack frames and their source lines."""
        return without_frames(self.text)

    def quote(self) -> str:
        text = one_line(" | ".join(line.strip() for line in self.message.splitlines()))
        if len(text) > MAX_QUOTE:
            text = f"{text[: MAX_QUOTE // 2]} … {text[-MAX_QUOTE // 2 :]}"
        return f"{self.file}:{self.line}: {text}" if self.line else f"{self.file}: {text}"


@dataclass
class Pattern:
    """A group of log entries that differ only in their values, such as ids and times."""

    first: Passage
    last: Passage
    severity: LogLevel
    count: int = 0
    times: Counter[float] = field(default_factory=Counter)
    grain: int = 1

    def add(self, passage: Passage, weight: int) -> None:
        self.count += weight
        self.last = passage
        if passage.time is None:
            return
        if self.first.time is None or passage.time < self.first.time:
            self.first = passage
        self.times[passage.time - passage.time % self.grain] += weight
        while len(self.times) > MAX_TIMES:
            self.grain *= 4
            fine, self.times = self.times, Counter()
            for time, count in fine.items():
                self.times[time - time % self.grain] += count


@dataclass
class Bundle:
    passages: dict[Role, list[Passage]] = field(default_factory=lambda: {r: [] for r in Role})
    """`Role.LOG` keeps only the entries that mention a deploy or another change."""
    patterns: list[Pattern] = field(default_factory=list)
    alerted: float | None = None
    unread: list[str] = field(default_factory=list)
    """A note for each part of a file that could not be read."""

    @property
    def alert(self) -> str:
        return "\n".join(passage.text for passage in self.passages[Role.ALERT])


def read_bundle(folder: Path, near: float) -> Bundle:
    """Read every file under `folder`. A time with no year or day is placed closest to `near`."""
    bundle = Bundle()
    patterns: dict[LogLevel, dict[int, Pattern]] = {severity: {} for severity in LogLevel}
    files = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    roles = {name: _role(name, path) for name, path in files.items()}
    for role in Role:
        for name in (name for name in files if roles[name] is role):
            kept, unread = bundle.passages[role], Unread()
            if role is not Role.LOG:
                kept += _read_notes(files[name], name, near, unread, prose=role is not Role.DEPLOYS)
                del kept[:-MAX_NOTES]
            if role is Role.LOG or _logs_errors(kept, name, role):
                unread = Unread()
                entries = read_entries(files[name], unread=unread)
                _read_log(entries, name, near, patterns, bundle.passages[Role.LOG])
            bundle.unread += unread.notes(name)
        times = [passage.time for passage in bundle.passages[role] if passage.time]
        if role is Role.ALERT:
            bundle.alerted = _alert_time(bundle.passages[role])
        near = bundle.alerted or max(times, default=near)
    bundle.patterns = [pattern for found in patterns.values() for pattern in found.values()]
    return bundle


def severity_of(text: str) -> LogLevel:
    head = text[:400]
    level = _stated_level(head)
    if level is not None and level > LogLevel.INFO:
        return level
    if _FAILED.search(head) or ("\n" in text and find_frames(text)):
        return LogLevel.ERROR
    return LogLevel.WARNING if _TROUBLED.search(head) else LogLevel.INFO


def _stated_level(text: str) -> LogLevel | None:
    levels = (found[found.lastindex or 0].lower() for found in _LEVEL.finditer(text))
    return next((_SEVERITIES[name] for name in levels if name in _SEVERITIES), None)


def _role(name: str, path: Path) -> Role:
    *folders, file = name.lower().replace("_", "-").replace("status-page", "status").split("/")
    named = (r for part in [file, *folders] for r in _ROLES if re.search(_ROLES[r], part))
    role = next(named, Role.LOG)
    if role is Role.DEPLOYS or (role is Role.LOG and _LOG_NAME.search(name)):
        return role
    # `config-service.log` and `status-api.log` are logs, whatever their names suggest.
    levels = [_stated_level(entry_text(entry)[:400]) for entry in islice(read_entries(path), 50)]
    if role is Role.LOG and len(levels) < 50 and set(levels) == {None}:
        return Role.NOTES
    return Role.LOG if levels.count(LogLevel.INFO) >= 20 else role


def _logs_errors(passages: list[Passage], name: str, role: Role) -> bool:
    """Whether to read this file as a log too. An alert file needs a traceback to count."""
    texts = [passage.text for passage in passages if passage.file == name]
    if role is not Role.ALERT and any(re.search(r"\bERROR\b|level=error", t) for t in texts):
        return True
    return any(map(find_frames, texts))


def _read_notes(
    path: Path, name: str, near: float, unread: Unread, *, prose: bool
) -> list[Passage]:
    passages = []
    for entry in islice(read_entries(path, prose=prose, unread=unread), 50 * MAX_NOTES):
        text = entry_text(entry)[: MAX_TEXT // 6]
        time = find_time(text, near)
        if time is None and not prose:
            time = next(iter(find_days(text, near)), None)
        passages.append(Passage(name, entry.line, text, time))
        if len(passages) > MAX_NOTES:
            del passages[MAX_NOTES // 2]
    return passages


def _alert_time(passages: list[Passage]) -> float | None:
    """When the latest alert began. The file may also list alerts from earlier days."""
    timed = [passage for passage in passages if passage.time]
    starts = [passage for passage in timed if _START.search(passage.text)] or timed[:1]
    times = [passage.time for passage in starts if passage.time]
    return min((time for time in times if time > max(times) - 3 * HOUR), default=None)


def _read_log(
    entries: Iterable[LogEntry],
    name: str,
    near: float,
    patterns: dict[LogLevel, dict[int, Pattern]],
    events: list[Passage],
) -> None:
    time: float | None = None

    def record(entry: LogEntry, weight: int) -> None:
        nonlocal time
        text = entry_text(entry)
        if len(text) > MAX_TEXT:
            text = f"{text[: MAX_TEXT // 2]}\n{text[-MAX_TEXT // 2 :]}"
        time = find_time(text[:1000], near) or time
        passage = Passage(name, entry.line, text, time)
        severity = severity_of(text)
        known, key = patterns[severity], _template(passage)
        if key not in known and len(known) >= MAX_PATTERNS:
            _forget_rarest(known)
        pattern = known.setdefault(key, Pattern(passage, passage, severity))
        pattern.add(passage, weight)
        if pattern.count <= 20 and len(events) < MAX_NOTES and _EVENT.search(text[:400]):
            events.append(passage._replace(text=text[:1000]))

    tallies: dict[int, tuple[int, int]] = {}
    for entry in entries:
        if len(tallies) >= MAX_SHAPES:
            tallies.clear()
        seen, skipped = tallies.get(entry.shape, (0, 0))
        if skipped < seen // READ_IN_FULL:
            tallies[entry.shape] = seen + 1, skipped + 1
        else:
            tallies[entry.shape] = seen + 1, 0
            record(entry, skipped + 1)


def _template(passage: Passage) -> int:
    text = passage.message[:600] if "\n" in passage.text else passage.text[:600]
    if stamp := find_stamp(text[:200]):
        text = text[: stamp.start()] + text[stamp.end() :]
    return hash(_VARIABLE.sub("#", text))


def _forget_rarest(known: dict[int, Pattern]) -> None:
    for key in sorted(known, key=lambda key: known[key].count)[: MAX_PATTERNS // 2]:
        del known[key]
