"""Turn JSON logs and error trackers' events into the plain text that the other modules read."""

import json
import re
from collections.abc import Iterator
from typing import Any

from incidents.replay.investigators.evidence.frames import is_frame
from incidents.replay.investigators.evidence.timestamps import find_stamp

MAX_EVENT_FIELDS = 20
"""Beside a traceback, only this many fields are kept. A tracker's event has hundreds."""

# Keys are compared in lower case, without `_`, `@` or `.`. The first that a record has is used.
_MESSAGE = ("log", "message", "msg", "textpayload", "line", "body", "text", "content", "raw")
_PATH = ("abspath", "filename", "file", "source", "path")
_LINE = ("lineno", "linenumber", "line")
_FUNCTION = ("function", "method", "methodname", "func", "name")
_CLASS = ("module", "class", "classname", "declaringclass")
_ERROR_TYPE = ("errorclass", "exctype", "class", "name", "type")
_ERROR_TEXT = ("value", "excvalue", "message")
_JVM_FILE = re.compile(r"[\w$-]+\.(?:java|kts?|scala|groovy|clj)")


class _Traceback(str):
    """Text that was rendered from structured frames."""


def parse_record(line: str) -> tuple[str, dict[str, Any]] | None:
    """The text before a JSON object that ends the line, and the object. None if there is none."""
    start = re.search(r'\{ ?"', line) if line.endswith("}") else None
    try:
        return (line[: start.start()], json.loads(line[start.start() :])) if start else None
    except (ValueError, RecursionError):
        return None


def record_text(record: dict[str, Any]) -> str:
    """The record as `key=value` pairs, with the values that span lines last."""
    fields = list(_fields(_render_tracebacks(record)))
    if any(isinstance(value, _Traceback) for _, _, value in fields):
        fields.sort(key=lambda field: (not isinstance(field[2], _Traceback), field[0]))
        del fields[MAX_EVENT_FIELDS:]
    pairs = [f"{key}={value}".rstrip() for _, key, value in fields]
    # Join multi-line values with line breaks, or one would run on from another's last frame.
    short, long = ([pair for pair in pairs if ("\n" in pair) == spans] for spans in (False, True))
    return _encodable(" ".join([*short, "\n".join(long)]).strip())


def record_message(record: dict[str, Any]) -> str | None:
    """The line that a collector wrapped in this record. None if it holds a whole traceback."""
    texts = {_normal(key): value for _, key, value in _fields(_render_tracebacks(record), True)}
    if any("\n" in text.rstrip() for text in texts.values()):
        return None
    message = _first(texts, _MESSAGE)
    if message is None:
        # With no known key, take the value that looks most like prose and has no timestamp.
        others = [text for text in texts.values() if not find_stamp(text[:40])]
        message = max(
            others, key=lambda text: (bool(re.search(r"[\s(]", text)), len(text)), default=None
        )
    return None if message is None else _encodable(message.rstrip())


def split_document(document: object) -> Iterator[object]:
    """Yield each record in the document's lists, then the rest of the document."""
    yield from _split(_render_tracebacks(document))


def _split(value: object) -> Iterator[object]:
    if isinstance(value, list):
        if len(value) == 2 and all(isinstance(item, str) for item in value) and _has_time(value[0]):
            yield {"time": value[0], "message": value[1]}  # Loki's form
        else:
            for item in value:
                yield from _split(item)
    elif not isinstance(value, dict):
        yield {"message": value}
    elif _is_dated(value) and any(isinstance(text, _Traceback) for _, _, text in _fields(value)):
        yield {"message": record_text(value)}
    else:
        rest = {key: inner for key, inner in value.items() if not _holds_records(inner)}
        for key in value:
            if key not in rest:
                yield from _split(value[key])
        if rest:
            yield rest


def _holds_records(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_records, value.values()))
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def _render_tracebacks(value: Any, key: str = "") -> Any:
    """A copy of `value` in which each structured exception is the text of a traceback."""
    if isinstance(value, dict):
        rendered = {name: _render_tracebacks(inner, name) for name, inner in value.items()}
        return _render_exception(rendered) or rendered
    if (
        isinstance(value, str)
        and value.startswith("{")
        and (parsed := parse_record(value.rstrip()))
    ):
        return _render_tracebacks(parsed[1], key)  # a collector wrapped a program's own JSON
    if not isinstance(value, list):
        return value
    if frames := [text for text in map(_render_frame, value) if text]:
        # Sentry, Rollbar and structlog list `frames` from the outermost call. Others do not.
        return _Traceback("".join(reversed(frames) if key == "frames" else frames))
    items = [_render_tracebacks(item) for item in value]
    if items and all(isinstance(item, _Traceback) for item in items):
        # Sentry's `values` begin with the root cause. Other lists of exceptions end with it.
        return _Traceback("\nCaused by: ".join(reversed(items) if key == "values" else items))
    return items


def _render_frame(item: object) -> str | None:
    if not isinstance(item, dict) or _is_dated(item):
        return None
    frame = {_normal(key): value for key, value in item.items()}
    path, line = _first(frame, _PATH), _first(frame, _LINE)
    if isinstance(line, dict):  # Elastic APM
        line = line.get("number")
    if not (isinstance(path, str) and str(line).isdigit()) or "message" in frame:
        return None
    if _JVM_FILE.fullmatch(path):
        path = "/".join([*str(_first(frame, _CLASS) or "").split(".")[:-1], path])
    function = re.sub(r"\(\*|[()]", "", str(_first(frame, _FUNCTION) or "<anonymous>"))
    return f"\n\tat {function.rpartition(' ')[2]} ({path}:{line})"


def _render_exception(record: dict[str, Any]) -> _Traceback | None:
    """The record as a traceback, if it is an exception: frames, perhaps a type and a message."""
    fields = {_normal(key): value for key, value in record.items()}
    frames = [v for v in fields.values() if isinstance(v, _Traceback) and v.startswith("\n")]
    if not frames or _is_dated(record):
        return None
    # Rollbar keeps the type and the message one level down.
    about = fields["exception"] if isinstance(fields.get("exception"), dict) else fields
    heading = [str(part) for keys in (_ERROR_TYPE, _ERROR_TEXT) if (part := _first(about, keys))]
    cause = f"\nCaused by: {fields['cause']}" if isinstance(fields.get("cause"), str) else ""
    return _Traceback(": ".join(heading) + frames[0] + cause)


def _fields(
    value: object, keep_empty: bool = False, key: str = "", depth: int = 0
) -> Iterator[tuple[int, str, str]]:
    """Yield the depth, key and text of each value."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, keep_empty, name, depth + 1)
    elif isinstance(value, list):
        if value and all(isinstance(item, str) for item in value):
            is_stack = any(is_frame(item[:1000]) for item in value[:3])
            yield depth, key, "\n".join(["", *value]) if is_stack else " ".join(value)
        else:
            for item in value:
                yield from _fields(item, keep_empty, key, depth + 1)
    elif value is not None and (keep_empty or value != ""):
        yield depth, key, value if isinstance(value, str) else str(value)


def _is_dated(record: dict[str, Any]) -> bool:
    """Whether the record has a timestamp, which tells a log event from an exception."""
    scalars = (
        f"{key}={value}" for key, value in record.items() if isinstance(value, str | int | float)
    )
    return any(
        len(pair) < 60 and not re.match(r"(?i)value|exc|mess", pair) and find_stamp(pair)
        for pair in scalars
    )


def _has_time(text: str) -> bool:
    return find_stamp(text[:40]) is not None


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _normal(key: str) -> str:
    return re.sub(r"[_@.]", "", key.lower())


def _encodable(text: str) -> str:
    """Replace lone surrogates: JSON allows them, but they cannot be written as UTF-8."""
    return text.encode(errors="replace").decode()
