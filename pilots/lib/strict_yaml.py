"""YAML that people write by hand: every mistake has a line number, and nothing is guessed."""

from collections.abc import Iterator
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from pilots.lib.errors import InvalidFile, Problem
from pilots.lib.validation import explain

MAX_DEPTH = 20

Model = TypeVar("Model", bound=BaseModel)
KeyPath = tuple[str | int, ...]


def parse_yaml(text: str, schema: type[Model], name: str) -> Model:
    """Read one document into `schema`, or raise `InvalidFile`.

    Scalars reach the schema as strings, so that `no` and `1.10` stay what was typed and the
    schema alone decides their types. Aliases, tags and repeated keys are mistakes.
    """
    reader = _Reader(text, name)
    document = reader.document()
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        problems = {Problem(reader.line_of(e["loc"]), explain(e)) for e in error.errors()}
        raise InvalidFile(name, sorted(problems)) from None


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name
        self.events: Iterator[yaml.Event] = yaml.parse(text, yaml.SafeLoader)
        self.lines: dict[KeyPath, int] = {(): 1}

    def document(self) -> object:
        documents: list[object] = []
        try:
            for event in self.events:
                if isinstance(event, yaml.DocumentStartEvent):
                    value = self._value(next(self.events), ())
                    if value is not None and documents:
                        raise self._mistake(event, "only one document is allowed")
                    documents += [] if value is None else [value]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InvalidFile(self.name, [Problem(line, f"not YAML: {error.problem}")]) from None
        except yaml.reader.ReaderError as error:
            line = self.text.count("\n", 0, error.position) + 1
            raise InvalidFile(self.name, [Problem(line, f"not YAML: {error.reason}")]) from None
        except (ValueError, OverflowError) as error:  # PyYAML raises these for `"\UFFFFFFFF"`
            raise InvalidFile(self.name, [Problem(1, f"not YAML: {error}")]) from None
        return documents[0] if documents else {}

    def line_of(self, path: KeyPath) -> int:
        while path not in self.lines:
            path = path[:-1]
        return self.lines[path]

    def _value(self, event: yaml.Event, path: KeyPath) -> object:
        self.lines.setdefault(path, _line(event))
        if isinstance(event, yaml.AliasEvent):
            raise self._mistake(event, "aliases are not allowed; quote text that starts with *")
        if getattr(event, "tag", None):
            raise self._mistake(event, "tags are not allowed; quote text that starts with !")
        if len(path) > MAX_DEPTH:
            raise self._mistake(event, f"nested deeper than {MAX_DEPTH} levels")
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value.lower() in ("", "~", "null")
            return None if is_null else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            return [self._value(item, (*path, n)) for n, item in enumerate(self._children())]
        mapping: dict[str, object] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise self._mistake(key, "a key must be plain text")
            if key.value in mapping:
                raise self._mistake(key, f"repeated key {key.value[:80]}")
            self.lines[*path, key.value] = _line(key)
            mapping[key.value] = self._value(next(self.events), (*path, key.value))
        return mapping

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _mistake(self, event: yaml.Event, message: str) -> InvalidFile:
        return InvalidFile(self.name, [Problem(_line(event), message)])


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1
