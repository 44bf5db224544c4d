"""Turn symptoms into weighted hints about the code: stack frames, search words and calls."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.bundle_summary import Bundle, Role
from incidents.replay.investigators.evidence.checkout import Checkout
from incidents.replay.investigators.evidence.frames import Frame, find_mentions
from incidents.replay.investigators.evidence.phrases import RUNTIME_WORDING
from incidents.replay.investigators.evidence.symptoms import Symptom, novel_text, routine_words
from incidents.replay.investigators.evidence.text_search import names, words

MAX_FRAMES = 40

# An identifier: quoted, called, next to a dot, or in camelCase or snake_case.
_IDENTIFIER = re.compile(
    r"""(?<=['"`.#:>$])[A-Za-z_]\w{2,}|\b[A-Za-z_]\w{2,}(?=\(|\.\w)|\b\w*(?:[a-z][A-Z]|[a-z]_)\w+"""
)

_Key = TypeVar("_Key")


@dataclass
class Hints:
    frames: dict[Frame, float] = field(default_factory=dict)
    """Stack frames and mentioned files, weighted by their symptom and their depth."""
    raised: list[Frame] = field(default_factory=list)
    """The innermost frame of each traceback."""
    words: dict[str, float] = field(default_factory=dict)
    calls: dict[str, float] = field(default_factory=dict)
    """Identifiers used by the frames' functions."""
    identifiers: dict[str, float] = field(default_factory=dict)
    """Identifiers that the errors' messages quote."""


def gather_hints(checkout: Checkout, bundle: Bundle, symptoms: list[Symptom]) -> Hints:
    hints = Hints()
    routine = routine_words(bundle, symptoms)
    for symptom in symptoms:
        frames = checkout.resolve(symptom.frames)[:MAX_FRAMES]
        frames[1:] = _without_recovery(checkout, frames[1:])
        hints.raised += frames[:1]
        for depth, frame in enumerate(frames):
            _keep_max(hints.frames, frame, symptom.weight / (1 + w.DEPTH_DECAY * depth))
        if not frames:
            mentions = checkout.resolve(find_mentions(symptom.message))
            for frame in _without_recovery(checkout, mentions):
                _keep_max(hints.frames, frame, symptom.weight * w.MENTIONED_FILE)
        weight = symptom.weight * (
            1 if symptom.new or symptom is symptoms[0] else w.OLD_SYMPTOM_WORD
        )
        for word in words(RUNTIME_WORDING.sub(" ", symptom.message)):
            _keep_max(hints.words, word, weight * (w.ROUTINE_WORD if word in routine else 1))
        for name in _IDENTIFIER.findall(symptom.message) if symptom.frames else ():
            _keep_max(hints.identifiers, name, weight)
        for word in words(symptom.passage.text) if symptom.frames else ():
            _keep_max(hints.words, word, symptom.weight * w.TRACEBACK_WORD)
    if not hints.frames:
        for frame in _message_sources(checkout, symptoms):
            _keep_max(hints.frames, frame, w.MESSAGE_SOURCE)
    notes = " ".join(passage.text for passage in bundle.passages[Role.NOTES][:200])
    for text, weight in (
        (bundle.alert[:5000], w.ALERT_WORD),
        (notes, w.NOTE_WORD),
        (novel_text(bundle, symptoms), w.COINCIDENT_WORD),
    ):
        for word in words(text):
            _keep_max(hints.words, word, weight)
    _add_frame_code(checkout, hints)
    return hints


def _add_frame_code(checkout: Checkout, hints: Hints) -> None:
    """Add the words and identifiers of the code that the frames point at."""
    sources = {source.path: source for source in checkout.read([f.path for f in hints.frames])}
    for frame, weight in hints.frames.items():
        source = sources.get(frame.path)
        if source and (line := frame.line or source.definition_of(frame.function)):
            here = source.code(range(line, line + 1))
            for word in words(f"{frame.function} {here}"):
                _keep_max(hints.words, word, weight * w.FRAME_LINE_WORD)
            # Discount calls below the frame's line: except in a loop, they have not run yet.
            function = source.function_at(line)[1]
            for name in names(source.code(function[:150])):
                _keep_max(hints.calls, name, weight * (w.CALLED_LATER if frame.line else 1))
            for name in names(source.code(range(function.start, line + 1)[-150:])):
                _keep_max(hints.calls, name, weight)


def _without_recovery(checkout: Checkout, frames: list[Frame]) -> list[Frame]:
    """Drop the frames of Go's recovery handlers."""
    sources = {source.path: source for source in checkout.read([f.path for f in frames])}
    return [
        f for f in frames if not (f.path in sources and sources[f.path].recovers_at(f.line or 1))
    ]


def _keep_max(weights: dict[_Key, float], key: _Key, weight: float) -> None:
    weights[key] = max(weights.get(key, 0), weight)


def _message_sources(checkout: Checkout, symptoms: list[Symptom]) -> list[Frame]:
    """The source lines that contain the logged messages. Used when there is no traceback."""
    phrases = set()
    for symptom in symptoms[:4]:
        for run in re.findall(r"[A-Za-z]+(?: [A-Za-z]+){2,}", symptom.message[:600]):
            pairs = list(pairwise(run.split()))
            phrases |= {f"{a} {b} {c}" for (a, b), (_, c) in pairwise(pairs)}
    hits = checkout.grep(
        sorted(phrase for phrase in phrases if len(phrase) >= w.MIN_MESSAGE_LENGTH)
    )[:500]
    sources = {source.path: source for source in checkout.read([f.path for f, _ in hits])}
    spoken = [f for f, _ in hits if f.path in sources and f.line not in sources[f.path].prose]
    return spoken if len({frame.path for frame in spoken}) <= w.MAX_MESSAGE_SOURCES else []
