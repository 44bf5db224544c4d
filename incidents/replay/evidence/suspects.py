"""Ranking the repository's files by how well they explain the symptoms."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from incidents.replay.evidence.bundle import Bundle, Role
from incidents.replay.evidence.deploys import Rollout
from incidents.replay.evidence.frames import Frame, find_mentions
from incidents.replay.evidence.signs import RUNTIME_WORDING
from incidents.replay.evidence.source import Checkout, Commit, Hunk, Source, is_code, is_settings
from incidents.replay.evidence.symptoms import Symptom, routine_words
from incidents.replay.evidence.words import names, words

MAX_CHANGED = 300
MAX_FRAMES = 40

_Key = TypeVar("_Key")


@dataclass
class Clues:
    """What the evidence says about the code."""

    frames: dict[Frame, float] = field(default_factory=dict)
    """Places that ran or are named, each weighed by its symptom and its depth."""
    words: dict[str, float] = field(default_factory=dict)
    calls: dict[str, float] = field(default_factory=dict)
    """Names that the functions of those frames use."""


@dataclass
class Suspect:
    path: str
    line: int | None
    score: float
    link: float
    """The part of the score that ties the file to the symptoms, not just to the deploy."""
    reasons: list[str]
    changed: bool
    added: str = ""
    """The code that the deploy added, less the lines that it only moved."""


@dataclass
class _Edit:
    """The changes to one function."""

    name: str
    lines: range
    line: int
    hunks: list[Hunk] = field(default_factory=list)
    words: set[str] = field(default_factory=set)
    around: set[str] = field(default_factory=set)


def gather_clues(checkout: Checkout, bundle: Bundle, symptoms: list[Symptom]) -> Clues:
    clues = Clues()
    routine = routine_words(bundle, symptoms)
    for symptom in symptoms:
        frames = checkout.resolve(symptom.frames)[:MAX_FRAMES]
        for depth, frame in enumerate(frames):
            _raise_to(clues.frames, frame, symptom.weight / (1 + 0.35 * depth))
        if not frames:
            for frame in checkout.resolve(find_mentions(symptom.message)):
                _raise_to(clues.frames, frame, symptom.weight * 0.5)
        for word in words(RUNTIME_WORDING.sub(" ", symptom.message)):
            _raise_to(clues.words, word, symptom.weight * (0.5 if word in routine else 1))
        for word in words(symptom.passage.text) if symptom.frames else ():
            _raise_to(clues.words, word, symptom.weight * 0.15)
    if not clues.frames:
        for frame in _origins(checkout, symptoms):
            _raise_to(clues.frames, frame, 0.7)
    notes = " ".join(passage.text for passage in bundle.passages[Role.NOTES][:200])
    for text, weight in ((bundle.alert[:5000], 0.7), (notes, 0.5), (" ".join(routine), 0.15)):
        for word in words(text):
            _raise_to(clues.words, word, weight)
    sources = {source.path: source for source in checkout.read([f.path for f in clues.frames])}
    for frame, weight in clues.frames.items():
        if frame.line and (source := sources.get(frame.path)):
            here = source.code(range(frame.line, frame.line + 1))
            for word in words(f"{frame.function} {here}"):
                _raise_to(clues.words, word, weight * 0.6)
            for name in names(source.code(source.function_at(frame.line)[1][:150])):
                _raise_to(clues.calls, name, weight)
    return clues


def rank_suspects(checkout: Checkout, clues: Clues, rollout: Rollout) -> list[Suspect]:
    """Files changed by the deploy or an earlier one, and files in the frames, the worst first."""
    suspects: dict[str, Suspect] = {}
    for frame, weight in sorted(clues.frames.items(), key=lambda item: -item[1]):
        why = f"The errors come through {frame.function or 'this file'}."
        suspects.setdefault(frame.path, Suspect(frame.path, frame.line, weight, 0, [why], False))
    ranges = [(rollout.base, rollout.commit, 1.0)]
    if rollout.base and rollout.oldest not in (None, rollout.base):
        ranges.append((rollout.oldest, rollout.base, 0.4))
    for base, commit, share in ranges:
        for suspect in _changed(checkout, clues, base, commit) if base else ():
            suspect.score *= share
            suspect.link *= share
            suspect.changed = share == 1
            if suspect.path not in suspects or suspect.score > suspects[suspect.path].score:
                suspects[suspect.path] = suspect
    return sorted(suspects.values(), key=lambda suspect: (-suspect.score, suspect.path))


def _raise_to(weights: dict[_Key, float], key: _Key, weight: float) -> None:
    weights[key] = max(weights.get(key, 0), weight)


def _origins(checkout: Checkout, symptoms: list[Symptom]) -> list[Frame]:
    """Where the repository words the messages: the nearest thing to a frame without a traceback."""
    phrases = set()
    for symptom in symptoms[:4]:
        for run in re.findall(r"[A-Za-z]+(?: [A-Za-z]+){2,}", symptom.message[:600]):
            pairs = list(pairwise(run.split()))
            phrases |= {f"{a} {b} {c}" for (a, b), (_, c) in pairwise(pairs)}
    hits = checkout.grep(sorted(phrase for phrase in phrases if len(phrase) >= 12))[:500]
    sources = {source.path: source for source in checkout.read([f.path for f, _ in hits])}
    spoken = [f for f, _ in hits if f.path in sources and f.line not in sources[f.path].prose]
    return spoken if len({frame.path for frame in spoken}) <= 4 else []


def _changed(checkout: Checkout, clues: Clues, base: str, commit: str) -> list[Suspect]:
    in_frames = {frame.path for frame in clues.frames}
    paths = checkout.changed(base, commit)
    paths.sort(key=lambda p: (p not in in_frames, not is_code(p), -_match(words(p), clues.words)))
    sources = checkout.read(paths[:MAX_CHANGED])
    hunks = checkout.hunks(base, [source.path for source in sources])
    written = (source for source in sources if not source.is_generated)
    edits = {source.path: _edits(source, hunks.get(source.path, [])) for source in written}
    every = [edit for found in edits.values() for edit in found]
    spread = Counter(word for edit in every for word in edit.words | edit.around)
    # A word that most of the changes share does not tell them apart.
    telling = {
        word: weight
        * math.log(1 + (len(every) + 4) / (spread[word] + 1))
        / math.log(len(every) + 5)
        for word, weight in clues.words.items()
    }
    commits = defaultdict(list)
    for one in checkout.commits(base, commit):
        for path in one.paths:
            commits[path].append(one)
    return [
        _weigh_file(path, found, commits[path], clues, telling)
        for path, found in edits.items()
        if found
    ]


def _edits(source: Source, hunks: list[Hunk]) -> list[_Edit]:
    edits: dict[range, _Edit] = {}
    for hunk in hunks:
        for part in _by_function(source, hunk):
            if (effect := part.effect(source)) is None:
                continue
            name, lines = source.function_at(effect.line)
            edit = edits.setdefault(lines, _Edit(name, lines, effect.line))
            edit.hunks.append(effect)
            edit.words |= words(" ".join([name, *effect.removed, *effect.added]))
            edit.around |= words(source.code(range(effect.line - 6, effect.line + 7)))
            edit.around |= words(" ".join(part.removed + part.added))
    return list(edits.values())


def _by_function(source: Source, hunk: Hunk) -> list[Hunk]:
    """The hunk, cut where a new definition begins."""
    parts = [Hunk(hunk.line, [], hunk.removed)]
    for number, line in enumerate(hunk.added, hunk.line):
        if number > hunk.line and source.function_at(number)[1].start == number:
            parts.append(Hunk(number))
        parts[-1].added.append(line)
    return parts


def _match(found: set[str], weights: dict[str, float]) -> float:
    """The weight of the shared words. Each further word counts less, or size alone would win."""
    shared = sorted((weights[word] for word in found if word in weights), reverse=True)
    return sum(weight * 0.75**n for n, weight in enumerate(shared))


def _weigh_edit(
    path: str, edit: _Edit, clues: Clues, telling: dict[str, float]
) -> tuple[float, list[str]]:
    reasons = []
    score = 1.6 * _match(edit.words, telling) + 0.5 * _match(edit.around - edit.words, telling)
    ran = [
        weight
        for frame, weight in clues.frames.items()
        if frame.path == path
        and (frame.line in edit.lines or (edit.name and frame.function == edit.name))
    ]
    place = edit.name or "this file"
    if ran:
        score += 3 * max(ran)
        reasons.append(f"The errors come through {place}, which changed.")
    elif edit.name in clues.calls and not edit.name.startswith("__"):
        score += 1.8 * clues.calls[edit.name]
        reasons.append(f"The failing code uses {place}, which changed.")
    else:
        reasons.append(f"The deploy changed {place}.")
    shared = edit.words & telling.keys()
    lines = [line for hunk in edit.hunks for line in hunk.added or hunk.removed]
    if shared and lines:
        best = max(lines, key=lambda line: _match(words(line), telling))
        reasons.append(f"The changed line closest to the evidence is “{best.strip()}”.")
    return score, reasons


def _weigh_file(
    path: str, edits: list[_Edit], commits: list[Commit], clues: Clues, telling: dict[str, float]
) -> Suspect:
    weighed = [(*_weigh_edit(path, edit, clues, telling), edit.line) for edit in edits]
    weighed.sort(key=lambda found: -found[0])
    link, reasons, line = weighed[0]
    link += 0.15 * sum(score for score, _, _ in weighed[1:3])
    link += 0.8 * max((w for frame, w in clues.frames.items() if frame.path == path), default=0)
    link += 0.8 * _match(words(path.rsplit("/")[-1].rsplit(".")[0]), clues.words)
    if commits:
        told, commit = max(
            ((_match(words(c.message), telling) / math.sqrt(len(c.paths)), c) for c in commits),
            key=lambda found: found[0],
        )
        link += 1.2 * told
        subject = commit.message.partition("\n")[0]
        reasons.append(f"See commit {commit.sha}, “{subject}”.")
    # A regression is likelier the more working code was rewritten. New code has few callers yet.
    hunks = [hunk for edit in edits for hunk in edit.hunks]
    rewritten = sum(len(hunk.removed) or 1 for hunk in hunks)
    prior, share = 0.6 + 0.3 * math.log(1 + rewritten), 1.0
    if not (is_code(path) or is_settings(path)):
        # The size of a change to a lock file says nothing.
        prior, share = 1, 0.4
    removed = {text.strip() for hunk in hunks for text in hunk.removed}
    added = "\n".join(text for hunk in hunks for text in hunk.added if text.strip() not in removed)
    return Suspect(path, line, (prior + link) * share, link * share, reasons, True, added)
