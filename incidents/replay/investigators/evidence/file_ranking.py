"""Rank the repository's files by how well they explain the symptoms."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.changed_functions import Edit, find_edits
from incidents.replay.investigators.evidence.checkout import Checkout, LoggedCommit
from incidents.replay.investigators.evidence.code_hints import Hints
from incidents.replay.investigators.evidence.deploys import Rollout
from incidents.replay.investigators.evidence.source_files import is_code, is_settings
from incidents.replay.investigators.evidence.text_search import names, relevance, words

MAX_CHANGED = 300


@dataclass
class Suspect:
    path: str
    line: int | None
    reasons: list[str]
    signals: dict[str, float] = field(default_factory=dict)
    """How strongly the file shows each signal that `weights` lists for files."""
    changed: bool = False
    """The deploy changed what its code does."""
    added: str = ""
    """The lines that the deploy added. Moved lines are left out."""

    def points(self, weights: dict[str, float]) -> float:
        return sum(weight * self.signals.get(name, 0) for name, weight in weights.items())

    @property
    def wording(self) -> float:
        return self.points(w.FILE_WORDS)

    @property
    def trace(self) -> float:
        return self.points(w.FILE_IN_FRAMES) + self.points(w.CHANGE_IN_FRAMES)

    @property
    def score(self) -> float:
        return self.points(w.CHANGE_SIZE) + self.wording + self.trace

    def discount(self, share: float) -> None:
        self.signals = {name: value * share for name, value in self.signals.items()}


def rank_suspects(checkout: Checkout, hints: Hints, rollout: Rollout) -> list[Suspect]:
    """Rank the files that a deploy changed or a stack frame names, most suspect first."""
    suspects: dict[str, Suspect] = {}
    if rollout.base:
        for suspect in _changed_files(checkout, hints, rollout.base, rollout.commit):
            suspect.changed = True
            suspects[suspect.path] = suspect
        if rollout.oldest and rollout.oldest != rollout.base:
            for suspect in _changed_files(checkout, hints, rollout.oldest, rollout.base):
                suspect.discount(w.EARLIER_DEPLOY)
                suspects.setdefault(suspect.path, suspect)
    for frame, weight in sorted(hints.frames.items(), key=lambda item: -item[1]):
        why = f"The errors come through {frame.function or 'this file'}."
        suspect = suspects.setdefault(frame.path, Suspect(frame.path, frame.line, [why]))
        suspect.signals.setdefault("in_frame", weight)
        if frame in hints.raised:
            suspect.signals.setdefault("innermost", weight)
    if hints.raised:
        _defer_to_traceback(list(suspects.values()))
    return sorted(suspects.values(), key=lambda suspect: (-suspect.score, suspect.path))


def _defer_to_traceback(suspects: list[Suspect]) -> None:
    """Cap the points for words and for size, so that a large file cannot outrank the traceback."""
    for weights, cap in ((w.FILE_WORDS, w.TRACED_WORDS_CAP), (w.CHANGE_SIZE, w.TRACED_SIZE_CAP)):
        share = cap / max(cap, *(suspect.points(weights) for suspect in suspects))
        for suspect in suspects:
            for name in weights.keys() & suspect.signals.keys():
                suspect.signals[name] *= share * min(1, w.UNTRACED_FILE + suspect.trace)


def _changed_files(checkout: Checkout, hints: Hints, base: str, commit: str) -> list[Suspect]:
    in_frames = {frame.path for frame in hints.frames}
    paths = checkout.changed(base, commit)
    named = relevance({path: path.rpartition(".")[0] for path in paths}, hints.words)
    paths.sort(key=lambda path: (path not in in_frames, not is_code(path), -named[path]))
    checkout.skipped.update(paths[MAX_CHANGED:])
    sources = [source for source in checkout.read(paths[:MAX_CHANGED]) if not source.is_generated]
    hunks = checkout.hunks(base, [source.path for source in sources])
    edits = {s.path: found for s in sources if (found := find_edits(s, hunks.get(s.path, [])))}
    every = {(path, edit.line): edit.text for path in edits for edit in edits[path]}
    functions = relevance(every, hints.words)
    files = relevance({s.path: "\n".join(s.lines) for s in sources if s.path in edits}, hints.words)
    commits = _commits(checkout.commits(base, commit), set(edits), hints)
    defining = Counter(one.name for source in sources for one in source.definitions)
    touched = {path: _touched_names(found) for path, found in edits.items()}
    touching = Counter(name for path in touched for name in touched[path])
    suspects = []
    for path, found in edits.items():
        signals = [
            _edit_signals(edit, hints, max(defining[edit.name], 1))
            | {"words_in_function": functions[path, edit.line]}
            for edit in found
        ]
        suspect = _suspect(found, signals, hints)
        suspect.signals |= {
            "words_in_path": named[path],
            "words_in_file": files[path],
            "named_by_error": _best_name(touched[path], hints.identifiers, touching),
        }
        if commits[path]:
            fit, _, best = max(commits[path], key=lambda one: one[:2])
            shares = sum(share for _, share, _ in commits[path])
            suspect.signals |= {"words_in_commit": fit, "commits": math.log1p(shares)}
            subject = best.message.partition("\n")[0]
            suspect.reasons.append(f"See commit {best.sha}, “{subject}”.")
        if not (is_code(path) or is_settings(path)):
            # Discount lock files and the like: their diffs are large, and match almost any word.
            suspect.signals["logic"] = suspect.signals["commits"] = 0
            suspect.discount(w.NOT_CODE_FILE)
        suspects.append(suspect)
    return suspects


def _commits(
    commits: list[LoggedCommit], edited: set[str], hints: Hints
) -> dict[str, list[tuple[float, float, LoggedCommit]]]:
    """Each file's commits, as (the message's relevance, the file's share of it, commit)."""
    touching = [commit for commit in commits if not edited.isdisjoint(commit.paths)]
    fits = relevance({commit.sha: commit.message for commit in touching}, hints.words)
    found = defaultdict(list)
    for commit in touching:
        paths = edited.intersection(commit.paths)
        for path in paths:
            found[path].append((fits[commit.sha] / math.sqrt(len(paths)), 1 / len(paths), commit))
    return found


def _touched_names(edits: list[Edit]) -> set[str]:
    """The changed functions' names, and the identifiers that they began or ceased to use."""
    used = (names("\n".join(edit.added)) ^ names("\n".join(edit.removed)) for edit in edits)
    return {edit.name for edit in edits}.union(*used)


def _best_name(found: set[str], weights: dict[str, float], files: Counter[str]) -> float:
    """The best of the names' weights, each divided by the number of files that touch the name."""
    return max((weights[name] / files[name] for name in found & weights.keys()), default=0)


def _edit_signals(edit: Edit, hints: Hints, namesakes: int) -> dict[str, float]:
    """How a changed function relates to the frames. `namesakes` counts functions of its name."""
    frames = [(f, weight) for f, weight in hints.frames.items() if f.path == edit.source.path]
    ran = [
        (frame, weight)
        for frame, weight in frames
        if (edit.holds(frame.line) if frame.line else edit.name == frame.function != "")
    ]
    if ran:
        exact = (weight for frame, weight in ran if frame.line in edit.numbers)
        return {"function_ran": max(weight for _, weight in ran), "line_ran": max(exact, default=0)}
    if edit.name.startswith("__") or edit.source.recovers_at(edit.line):
        return {}
    return {"function_called": hints.calls.get(edit.name, 0) / math.sqrt(namesakes)}


def _suspect(edits: list[Edit], signals: list[dict[str, float]], hints: Hints) -> Suspect:
    """Build a changed file's `Suspect` from its best-scoring changed function."""
    options = [
        Suspect(edit.source.path, edit.line, [], shown)
        for edit, shown in zip(edits, signals, strict=True)
    ]
    suspect, edit = max(zip(options, edits, strict=True), key=lambda x: (x[0].score, x[1].logic))
    place = edit.name or "this file"
    if suspect.signals.get("function_ran"):
        suspect.reasons.append(f"The errors come through {place}, which changed.")
    elif suspect.signals.get("function_called"):
        suspect.reasons.append(f"The failing code uses {place}, which changed.")
    else:
        suspect.reasons.append(f"There is a change to {place}.")
    closest = max(edit.added or edit.removed, key=lambda line: _shared(line, hints), default="")
    if _shared(closest, hints):
        suspect.reasons.append(f"The changed line closest to the evidence is “{closest.strip()}”.")
    suspect.signals |= {"changed": 1, "logic": math.log1p(sum(one.logic for one in edits))}
    removed = {line.strip() for one in edits for line in one.removed}
    added = (line for one in edits for line in one.added if line.strip() not in removed)
    suspect.added = "\n".join(added)
    return suspect


def _shared(line: str, hints: Hints) -> float:
    return sum(hints.words.get(word, 0) for word in words(line))
