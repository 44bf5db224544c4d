"""Turn symptoms into weighted hints about the code: stack frames, search words and calls."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from incidents.replay.investigators.evidence.bundle_summary import Bundle, Role
from incidents.replay.investigators.evidence.frames import Frame, find_mentions
from incidents.replay.investigators.evidence.phrases import RUNTIME_WORDING
from incidents.replay.investigators.evidence.source_files import Checkout
from incidents.replay.investigators.evidence.symptoms import Symptom, novel_text, routine_words
from incidents.replay.investigators.evidence.text_search import names, words

MAX_FRAMES = 40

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


def gather_hints(checkout: Checkout, bundle: Bundle, symptoms: list[Symptom]) -> Hints:
    hints = Hints()
    routine = routine_words(bundle, symptoms)
    for symptom in symptoms:
        frames = checkout.resolve(symptom.frames)[:MAX_FRAMES]
        hints.raised += frames[:1]
        for depth, frame in enumerate(frames):
            _keep_max(hints.frames, frame, symptom.weight / (1 + 0.35 * depth))
        if not frames:
            for frame in checkout.resolve(find_mentions(symptom.message)):
                _keep_max(hints.frames, frame, symptom.weight * 0.5)
        weight = symptom.weight * (1 if symptom.new or symptom is symptoms[0] else 0.3)
        for word in words(RUNTIME_WORDING.sub(" ", symptom.message)):
            _keep_max(hints.words, word, weight * (0.4 if word in routine else 1))
        for word in words(symptom.passage.text) if symptom.frames else ():
            _keep_max(hints.words, word, symptom.weight * 0.15)
    if not hints.frames:
        for frame in _message_sources(checkout, symptoms):
            _keep_max(hints.frames, frame, 0.7)
    notes = " ".join(passage.text for passage in bundle.passages[Role.NOTES][:200])
    for text, weight in (
        (bundle.alert[:5000], 0.6),
        (notes, 0.8),
        (novel_text(bundle, symptoms), 0.6),
    ):
        for word in words(text):
            _keep_max(hints.words, word, weight)
    sources = {source.path: source for source in checkout.read([f.path for f in hints.frames])}
    for frame, weight in hints.frames.items():
        if frame.line and (source := sources.get(frame.path)):
            here = source.code(range(frame.line, frame.line + 1))
            for word in words(f"{frame.function} {here}"):
                _keep_max(hints.words, word, weight * 0.6)
            for name in names(source.code(source.function_at(frame.line)[1][:150])):
                _keep_max(hints.calls, name, weight)
    return hints


def _keep_max(weights: dict[_Key, float], key: _Key, weight: float) -> None:
    weights[key] = max(weights.get(key, 0), weight)


def _message_sources(checkout: Checkout, symptoms: list[Symptom]) -> list[Frame]:
    """The source lines that contain the logged messages. Used when there is no traceback."""
    phrases = set()
    for symptom in symptoms[:4]:
        for run in re.findall(r"[A-Za-z]+(?: [A-Za-z]+){2,}", symptom.message[:600]):
            pairs = list(pairwise(run.split()))
            phrases |= {f"{a} {b} {c}" for (a, b), (_, c) in pairwise(pairs)}
    hits = checkout.grep(sorted(phrase for phrase in phrases if len(phrase) >= 12))[:500]
    sources = {source.path: source for source in checkout.read([f.path for f, _ in hits])}
    spoken = [f for f, _ in hits if f.path in sources and f.line not in sources[f.path].prose]
    return spoken if len({frame.path for frame in spoken}) <= 4 else []
