"""Pick the log patterns that belong to the incident, and find when it began."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.bundle_summary import (
    Bundle,
    LogLevel,
    Passage,
    Pattern,
)
from incidents.replay.investigators.evidence.frames import Frame, find_frames
from incidents.replay.investigators.evidence.text_search import words
from incidents.replay.investigators.evidence.timestamps import MINUTE

MAX_SYMPTOMS = 12

_SEVERITY = {
    LogLevel.INFO: w.INFO_WEIGHT,
    LogLevel.WARNING: w.WARNING_WEIGHT,
    LogLevel.ERROR: w.ERROR_WEIGHT,
}
_ROTATION = re.compile(r"[._-]\d[\d-]*(?=\.|$)|\.(?:gz|bz2|xz)$")
_HOUSEKEEPING = re.compile(
    r"(?i)deprecat|telemetry|statsd|favicon|\bmetrics\b|\botel|\bspans\b|robots\.txt"
)


@dataclass
class Symptom:
    pattern: Pattern
    weight: float
    """From 0 to 1. The leading symptom has 1."""
    began: float | None
    new: bool
    """The logs show a time when it was absent, or much rarer."""

    @property
    def passage(self) -> Passage:
        first = self.pattern.first
        early = first.time and self.began and first.time < self.began - self.pattern.grain
        return self.pattern.last if early else first

    @cached_property
    def message(self) -> str:
        return self.passage.message[:2000]

    @cached_property
    def frames(self) -> list[Frame]:
        return find_frames(self.passage.text)

    @property
    def is_trouble(self) -> bool:
        return self.pattern.severity > LogLevel.INFO


def find_symptoms(bundle: Bundle) -> list[Symptom]:
    """Rank the patterns by severity, novelty, frequency and closeness to the alert."""
    spans: dict[str, tuple[float, float]] = {}
    for pattern in bundle.patterns:
        for log in _logs_of(pattern) if pattern.times else ():
            start, end = spans.get(log, (math.inf, -math.inf))
            spans[log] = min(start, *pattern.times), max(end, *pattern.times)
    whole = (
        min((start for start, _ in spans.values()), default=0),
        max((end for _, end in spans.values()), default=0),
    )
    # Ignore an alert time far outside the logs: it is probably in another time zone.
    alerted = bundle.alerted
    if (
        alerted
        and not whole[0] - w.ALERT_OUTSIDE_LOGS <= alerted <= whole[1] + w.ALERT_OUTSIDE_LOGS
    ):
        alerted = None
    alert_words = words(bundle.alert)
    everywhere = _ubiquitous(bundle.patterns)
    symptoms = []
    for pattern in bundle.patterns:
        own = [spans[log] for log in _logs_of(pattern) if log in spans] or [whole]
        span = min(start for start, _ in own), max(end for _, end in own)
        # An error-only log starts with the incident, so take the quiet period from the other logs.
        if pattern.severity is LogLevel.ERROR:
            earlier = (start for start, _ in spans.values() if start > span[0] - w.QUIET_LOOKBACK)
            span = min(earlier, default=span[0]), span[1]
        symptom = _weigh(pattern, span, alerted, alert_words - everywhere)
        if symptom.weight:
            symptoms.append(symptom)
    symptoms.sort(key=lambda symptom: -symptom.weight)
    top = symptoms[0].weight if symptoms else 1
    for symptom in symptoms:
        symptom.weight /= top
    return [symptom for symptom in symptoms if symptom.weight >= w.ANY_SYMPTOM][:MAX_SYMPTOMS]


def find_onset(symptoms: list[Symptom], bundle: Bundle) -> float | None:
    leading = [symptom for symptom in symptoms if symptom.weight >= w.LEADING_SYMPTOM]
    chosen = [symptom for symptom in leading if symptom.new] or leading
    starts = [symptom.began for symptom in chosen if symptom.began]
    # Ignore a symptom that began long before the leading one: it is probably unrelated.
    return min((one for one in starts if one > starts[0] - w.ONSET_SPREAD), default=bundle.alerted)


def routine_words(bundle: Bundle, symptoms: list[Symptom]) -> set[str]:
    """The words of routine entries: those that are not symptoms and do not coincide with one."""
    return words(" ".join(_other_entries(bundle, symptoms, novel=False)))


def novel_text(bundle: Bundle, symptoms: list[Symptom]) -> str:
    """The other entries that appear only beside a symptom. They often show the failing input."""
    return " ".join(_other_entries(bundle, symptoms, novel=True)[:20])


def _other_entries(bundle: Bundle, symptoms: list[Symptom], *, novel: bool) -> list[str]:
    chosen = {id(symptom.pattern) for symptom in symptoms}
    moments = {time for symptom in symptoms[:2] if symptom.new for time in symptom.pattern.times}
    near = {int(time) + step for time in moments for step in (-2, -1, 0, 1)}
    return [
        pattern.first.text[:300]
        for pattern in bundle.patterns
        if id(pattern) not in chosen
        and (bool(pattern.times) and near >= set(pattern.times)) == novel
    ]


def _logs_of(pattern: Pattern) -> set[str]:
    """The logs that hold the pattern. `app.log.1.gz` is an earlier part of `app.log`."""
    return {_ROTATION.sub("", passage.file) for passage in (pattern.first, pattern.last)}


def _ubiquitous(patterns: list[Pattern]) -> set[str]:
    """The words that occur in most patterns, such as the service's name."""
    sample = [words(pattern.first.text[:300]) for pattern in patterns[:200]]
    if len(sample) < w.UBIQUITOUS_MIN_PATTERNS:
        return set()
    every = set().union(*sample)
    return {
        word
        for word in every
        if sum(word in one for one in sample) > w.UBIQUITOUS_SHARE * len(sample)
    }


def _weigh(
    pattern: Pattern, span: tuple[float, float], alerted: float | None, alert_words: set[str]
) -> Symptom:
    surprise, began, ended = _burst(pattern, *span)
    # Lower the threshold for a burst of trouble that starts near the alert.
    expected = alerted and began and -w.ALERT_LEAD <= alerted - began <= w.ALERT_LAG
    is_trouble = pattern.severity > LogLevel.INFO
    new = surprise >= (w.SURPRISING_NEAR_ALERT if expected and is_trouble else w.SURPRISING)
    if pattern.severity is LogLevel.INFO and not (new and began and began > span[0] + MINUTE):
        return Symptom(pattern, 0, began, new)
    message = pattern.first.message[:2000]
    shared = len(words(message) & alert_words)
    weight = _SEVERITY[pattern.severity] * (
        1 + math.log10(min(pattern.count, w.MAX_COUNTED_ENTRIES))
    )
    weight *= 1 + w.PER_ALERT_WORD * min(shared, w.MAX_ALERT_WORDS)
    if traced := "\n" in pattern.first.text and find_frames(pattern.first.text):
        weight *= w.WITH_TRACEBACK
    if _HOUSEKEEPING.search(message) and not shared:
        weight *= w.HOUSEKEEPING
    if began is None or ended is None:
        return Symptom(pattern, weight, None, new=False)
    length = max(span[1] - span[0], 1)
    # Treat a rare error that began well before the alert as noise, even if it is the only one.
    occasional = 1 < pattern.count < length / MINUTE and not (shared or traced)
    early = alerted and alerted - min(pattern.times) > w.ALERT_LAG
    if occasional and early and surprise < w.SURPRISING_IF_OCCASIONAL:
        return Symptom(pattern, 0, began, new=False)
    if not new:
        quiet = (began - span[0]) / length
        chronic = (
            pattern.count > w.A_FEW
            and quiet < w.CHRONIC_QUIET_SHARE
            and length > w.CHRONIC_LOG_LENGTH
        )
        weight *= w.CHRONIC if chronic else w.NOT_NEW + w.PER_QUIET_SHARE * quiet
    if alerted:
        away = max(began - alerted, alerted - ended, 0)
        weight /= 1 + (away / max(w.NEAR_ALERT, length * w.NEAR_ALERT_SHARE)) ** 2
    return Symptom(pattern, weight, began, new)


def _burst(pattern: Pattern, start: float, end: float) -> tuple[float, float | None, float | None]:
    """Find the period in which the pattern's rate most exceeds its rate in the rest of the log.

    Returns the log-likelihood ratio of two Poisson rates against one, and the period's ends.
    """
    times = sorted(pattern.times.items())
    if not times:
        return 0, None, None
    total, last = sum(pattern.times.values()), times[-1][0]
    best, began, inside = 0.0, times[0][0], total
    for time, count in times:
        # Widen the period by one mean gap, or any two close entries would count as a burst.
        width = (last - time) * (inside + 1) / max(inside - 1, 1) + pattern.grain
        share = min(max(width / max(end - start, 1), w.BURST_MIN_SHARE), 1)
        if inside > 1 and inside / total > share:
            ratio = inside * math.log(inside / total / share)
            if outside := total - inside:
                ratio += outside * math.log(outside / total / (1 - share))
            # A pattern that was there before must become several times as frequent.
            faster = inside * (1 - share) >= w.BURST_RATE_RATIO * outside * share
            if ratio > best and faster and (not outside or ratio > best + w.LATER_START_MARGIN):
                best, began = ratio, time
        inside -= count
    return best, began if best >= w.SURPRISING else times[0][0], last
