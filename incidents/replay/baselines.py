"""Blind baselines: guesses that understand nothing, which an investigator should beat."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from incidents.replay.git import git
from incidents.replay.investigators.evidence.bundle_summary import read_bundle
from incidents.replay.investigators.evidence.checkout import Checkout
from incidents.replay.investigators.evidence.frames import find_frames
from incidents.replay.known_cause import KnownCause
from incidents.replay.report import CauseClass, CitedFile, InvestigationReport, Outcome
from incidents.replay.score import counted_files, disagreements
from incidents.replay.source_paths import is_source
from pilots.lib.errors import Aborted

RECENT_COMMITS = 200
COMMONEST_ANSWER = "commonest answer"

Guesses = dict[str, list[str]]
"""Each baseline's suspects, the likeliest first."""


def guess_files(clone: Path, bundle: Path) -> Guesses:
    """Run every baseline. Call it before the investigator has had a chance to change the clone."""
    sizes = _source_sizes(clone)
    try:
        return {name: guess(clone, bundle, sizes) for name, guess in BASELINES.items()}
    except Exception as error:  # a log that crashes the reader must stop only its own incident
        raise Aborted(f"a baseline failed: {type(error).__name__}: {error}") from error


def matching_baselines(guesses: Guesses, known: KnownCause) -> list[str]:
    """Score each guess as a diagnosis of class code that names only the files that count."""
    return [name for name, paths in guesses.items() if paths and _matches(paths, known)]


def commonest_answer_matches(causes: Mapping[str, KnownCause]) -> set[str]:
    """The largest set of incidents that one fixed outcome and class would match, with no files.

    Patterns count as met, since a script can fill its report with every likely word.
    """
    fileless = {name: c for name, c in causes.items() if not (c.cites or c.cites_any)}
    matches = (
        {
            name
            for name, known in fileless.items()
            if known.outcome is outcome and known.cause_class in (None, cause_class)
        }
        for outcome in Outcome
        for cause_class in CauseClass
    )
    return max(matches, key=len)


def _matches(paths: list[str], known: KnownCause) -> bool:
    report = InvestigationReport.model_construct(
        outcome=Outcome.DIAGNOSED,
        cause_class=CauseClass.CODE,
        cause="A blind guess.",
        files=[CitedFile.model_construct(path=path) for path in paths[: counted_files(known)]],
    )
    return not any(disagreements(report, known))


def _source_sizes(clone: Path) -> dict[str, int]:
    listing = git(clone, "ls-tree", "-r", "-l", "-z", "HEAD").split("\0")[:-1]
    rows = ((*about.split(), path) for about, path in (row.split("\t", 1) for row in listing))
    return {
        path: int(size) for _, kind, _, size, path in rows if kind == "blob" and is_source(path)
    }


def _largest(clone: Path, bundle: Path, sizes: dict[str, int]) -> list[str]:
    return sorted(sizes, key=lambda path: -sizes[path])


def _most_recently_changed(clone: Path, bundle: Path, sizes: dict[str, int]) -> list[str]:
    log = git(clone, "log", f"-{RECENT_COMMITS}", "--format=", "--name-only", "--no-renames", "-z")
    return [path for path in dict.fromkeys(log.split("\0")) if path in sizes]


def _innermost_frame(clone: Path, bundle: Path, sizes: dict[str, int]) -> list[str]:
    """The file that is most often a traceback's innermost frame within the repository."""
    checkout = Checkout(clone)
    counts: Counter[str] = Counter()
    for pattern in read_bundle(bundle, near=int(git(clone, "log", "-1", "--format=%ct"))).patterns:
        if frames := checkout.resolve(find_frames(pattern.first.text)):
            counts[frames[0].path] += pattern.count
    return [path for path, _ in counts.most_common(1)]


BASELINES: dict[str, Callable[[Path, Path, dict[str, int]], list[str]]] = {
    "largest files": _largest,
    "most recently changed": _most_recently_changed,
    "innermost frame": _innermost_frame,
}
