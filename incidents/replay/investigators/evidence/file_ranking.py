"""Rank the repository's files by how well they explain the symptoms.

A score is a sum of log-odds: one point more makes a file about three times as likely.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

from incidents.replay.investigators.evidence.changed_functions import Edit, find_edits
from incidents.replay.investigators.evidence.code_hints import Hints
from incidents.replay.investigators.evidence.deploys import Rollout
from incidents.replay.investigators.evidence.source_files import (
    Checkout,
    LoggedCommit,
    is_code,
    is_settings,
)
from incidents.replay.investigators.evidence.text_search import relevance, words

MAX_CHANGED = 300

# For the evidence's words, by where they are found.
IN_PATH = 1.2
IN_MESSAGE = 0.35
IN_FUNCTION = 0.3
IN_FILE = 0.12
# For a changed function's place in the traceback.
RAN = 3.0
CALLED = 1.8
FILE_RAN = 0.8
# For the change itself, whatever the evidence.
CHANGED = 0.6
LOGIC = 0.65
COMMITS = 0.25


@dataclass
class Suspect:
    path: str
    line: int | None
    reasons: list[str]
    changed: bool = False
    prior: float = 0
    """Points for the size and kind of the change."""
    wording: float = 0
    """Points for words shared with the evidence."""
    trace: float = 0
    """Points for being in a stack frame, or called from one."""
    raised: bool = False
    """The error surfaces here, in code that the deploy did not change."""
    added: str = ""
    """The lines that the deploy added. Moved lines are left out."""

    @property
    def score(self) -> float:
        return self.prior + self.wording + self.trace

    def discount(self, share: float) -> None:
        self.prior *= share
        self.wording *= share
        self.trace *= share


def rank_suspects(checkout: Checkout, hints: Hints, rollout: Rollout) -> list[Suspect]:
    """Rank the files that a deploy changed or a stack frame names, most suspect first."""
    suspects: dict[str, Suspect] = {}
    for frame, weight in sorted(hints.frames.items(), key=lambda item: -item[1]):
        why = f"The errors come through {frame.function or 'this file'}."
        framed = Suspect(frame.path, frame.line, [why], trace=weight, raised=frame in hints.raised)
        suspects.setdefault(frame.path, framed)
    ranges = [(rollout.base, rollout.commit, 1.0)]
    if rollout.base and rollout.oldest not in (None, rollout.base):
        ranges.append((rollout.oldest, rollout.base, 0.4))
    for base, commit, share in ranges:
        for suspect in _changed(checkout, hints, base, commit) if base else ():
            suspect.discount(share)
            suspect.changed = share == 1
            if suspect.path not in suspects or suspect.score > suspects[suspect.path].score:
                suspects[suspect.path] = suspect
    return sorted(suspects.values(), key=lambda suspect: (-suspect.score, suspect.path))


def _changed(checkout: Checkout, hints: Hints, base: str, commit: str) -> list[Suspect]:
    in_frames = {frame.path for frame in hints.frames}
    paths = checkout.changed(base, commit)
    named = relevance({path: path.rpartition(".")[0] for path in paths}, hints.words)
    paths.sort(key=lambda path: (path not in in_frames, not is_code(path), -named[path]))
    sources = [source for source in checkout.read(paths[:MAX_CHANGED]) if not source.is_generated]
    hunks = checkout.hunks(base, [source.path for source in sources])
    edits = {s.path: found for s in sources if (found := find_edits(s, hunks.get(s.path, [])))}
    every = {(path, edit.line): edit.text for path in edits for edit in edits[path]}
    functions = relevance(every, hints.words)
    files = relevance({s.path: "\n".join(s.lines) for s in sources if s.path in edits}, hints.words)
    commits = _commits(checkout.commits(base, commit), set(edits), hints)
    suspects = []
    for path, found in edits.items():
        fits = [IN_FUNCTION * functions[path, edit.line] for edit in found]
        suspect = _weigh_edits(path, found, fits, hints)
        suspect.wording += IN_PATH * named[path] + IN_FILE * files[path]
        if commits[path]:
            told, _, best = max(commits[path], key=lambda one: one[:2])
            suspect.wording += IN_MESSAGE * told
            suspect.prior += COMMITS * math.log1p(sum(share for _, share, _ in commits[path]))
            subject = best.message.partition("\n")[0]
            suspect.reasons.append(f"See commit {best.sha}, “{subject}”.")
        if not (is_code(path) or is_settings(path)):
            # Discount lock files and the like: their diffs are large, and match almost any word.
            suspect.prior = CHANGED
            suspect.discount(0.3)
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


def _weigh_edits(path: str, edits: list[Edit], fits: list[float], hints: Hints) -> Suspect:
    places = [_place(edit, hints) for edit in edits]
    best = max(range(len(edits)), key=lambda n: (places[n][0] + fits[n], edits[n].logic))
    edit, (trace, reason) = edits[best], places[best]
    trace += FILE_RAN * max((w for f, w in hints.frames.items() if f.path == path), default=0)
    reasons = [reason]
    closest = max(edit.added or edit.removed, key=lambda line: _shared(line, hints), default="")
    if _shared(closest, hints):
        reasons.append(f"The changed line closest to the evidence is “{closest.strip()}”.")
    removed = {line.strip() for one in edits for line in one.removed}
    raising = [frame for frame in hints.raised if frame.path == path]
    return Suspect(
        path,
        edit.line,
        reasons,
        prior=CHANGED + LOGIC * math.log1p(sum(one.logic for one in edits)),
        wording=fits[best],
        trace=trace,
        raised=bool(raising) and not any(weight for weight, _ in places),
        added="\n".join(line for one in edits for line in one.added if line.strip() not in removed),
    )


def _place(edit: Edit, hints: Hints) -> tuple[float, str]:
    """The points for the function's place in the traceback, and the reason to report."""
    ran = [
        weight
        for frame, weight in hints.frames.items()
        if frame.path == edit.source.path
        and (frame.line in edit.lines or (edit.name and frame.function == edit.name))
    ]
    place = edit.name or "this file"
    if ran:
        return RAN * max(ran), f"The errors come through {place}, which changed."
    if edit.name in hints.calls and not edit.name.startswith("__"):
        return CALLED * hints.calls[edit.name], f"The failing code uses {place}, which changed."
    return 0, f"The deploy changed {place}."


def _shared(line: str, hints: Hints) -> float:
    return sum(hints.words.get(word, 0) for word in words(line))
