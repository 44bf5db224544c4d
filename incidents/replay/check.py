"""Validate a pack without investigating it (`--check`)."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from incidents.replay.bundle import list_bundle
from incidents.replay.folders import require_apart
from incidents.replay.known_cause import KnownCause, read_known_cause
from incidents.replay.pack import Pack, PackIncident
from incidents.replay.report import CauseClass, Outcome
from incidents.replay.repositories import Repositories
from incidents.replay.repository import GitRepository
from incidents.replay.revision import locate_revision
from incidents.replay.score import UNDECIDED
from pilots.lib.errors import GraftError
from pilots.lib.terminal import one_line
from pilots.lib.validation import Document

_HINDSIGHT = re.compile(
    r"post.?mortem|root.?cause|retrospective|(?<![a-z])rca(?![a-z])|\.(patch|diff)$", re.IGNORECASE
)


class IncidentCheck(Document):
    name: str
    problems: list[str]
    """Errors that stop the incident from running."""
    notes: list[str]
    """Warnings: the incident runs, but its score may mislead."""


def check_pack(pack: Pack, repositories: Repositories) -> list[IncidentCheck]:
    require_apart(pack, repositories)
    return [check_incident(incident, repositories) for incident in pack.incidents]


def check_incident(incident: PackIncident, repositories: Repositories) -> IncidentCheck:
    problems: list[str] = []
    notes: list[str] = []

    @contextmanager
    def step() -> Iterator[None]:
        try:
            yield
        except (GraftError, OSError) as error:
            problems.append(one_line(str(error)))

    with step():
        incident.require_complete()
        commit = None
        with step():
            repository, commit = locate_revision(incident, repositories)
            notes += _revision_notes(incident.read_revision(), repository)
        with step():
            notes += _bundle_notes(list_bundle(incident.bundle))
        known = read_known_cause(incident)
        notes += _wording_notes(known)
        if commit:
            notes += _path_notes(known, commit, repository)
            if known.fix:
                repositories.require_unfixed(commit, known.fix)
    return IncidentCheck(
        name=incident.name, problems=list(dict.fromkeys(problems)), notes=list(map(one_line, notes))
    )


def _revision_notes(revision: str, repository: GitRepository) -> Iterator[str]:
    if repository.is_branch(revision):
        yield f"revision {revision} is a branch, which may have moved on to hold the fix"


def _bundle_notes(files: list[Path]) -> Iterator[str]:
    for file in files:
        if _HINDSIGHT.search(str(file)):
            yield f"bundle/{file} sounds written afterwards, so it may give the answer away"


def _wording_notes(known: KnownCause) -> Iterator[str]:
    outside = known.cause_class in (CauseClass.INFRASTRUCTURE, CauseClass.EXTERNAL)
    cites = bool(known.cites or known.cites_any)
    if known.outcome_only:
        yield "any diagnosis will match: give a class, cites or cites_any"
    if known.says_insufficient and known.outcome not in UNDECIDED:
        yield f"no report can match: says_insufficient goes with {' or '.join(UNDECIDED)}"
    if known.outcome is Outcome.DIAGNOSED and outside and not cites:
        yield "for a cause outside the repository, the built-in investigators say NOT_CODE_ISSUE"
    if known.outcome is Outcome.NOT_CODE_ISSUE and (cites or known.cause_class is CauseClass.CODE):
        yield "for a cause in the repository, the built-in investigators say DIAGNOSED"


def _path_notes(known: KnownCause, commit: str, repository: GitRepository) -> Iterator[str]:
    if paths := list(dict.fromkeys([*known.cites, *known.cites_any, *known.never_cites])):
        tracked = repository.git("ls-tree", "-r", "-z", "--name-only", commit, "--", *paths)
        for path in sorted(set(paths) - set(tracked.split("\0"))):
            yield f"{path} is not a file at the revision"
