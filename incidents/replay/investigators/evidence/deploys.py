"""Find the deploy that was live at the onset, and the commits to compare for it."""

import re
from dataclasses import dataclass
from pathlib import Path

from incidents.replay.git import git
from incidents.replay.investigators.evidence.bundle_summary import Bundle, Passage, Role
from incidents.replay.investigators.evidence.timestamps import HOUR
from incidents.replay.investigators.evidence.weights import CLOCK_SLACK

UNNAMED_DEPTH = 20
"""How many commits back to look when neither the bundle nor a tag gives the earlier revision."""

_SHA = re.compile(r"(?<![0-9a-f])[0-9a-f]{7,64}(?![0-9a-z])")
_VERSION = re.compile(r"\d+(?:\.\d+)+(?:[-.]?(?:a|b|rc|alpha|beta|pre|dev|post)[.\d]*\d)?")
_RELEASE = re.compile(r"(?<![\d.:])\d{1,4}(?:\.\d{1,4}){1,3}(?![.-]?\w)")
_TOKEN = re.compile(r"\w[\w./+-]*\w")
_DEPLOY = re.compile(r"(?i)deploy|roll(?:ed|ing)?.?out|releas|promot|upgrad|shipped")
_NOT_LIVE = re.compile(
    r"(?i)\b(?:status|result|state|outcome)\W{1,3}(?:fail|abort|cancel|skip)"
    r"|\b(?:env\w*\W{1,3}|to )(?:staging|stage|dev|qa|test|preview)\b"
)


@dataclass
class Rollout:
    """The deploy that was live when the trouble began."""

    passage: Passage | None
    commit: str
    base: str | None
    """The commit that ran before it."""
    guessed: bool
    """The base comes from the history, since the bundle does not name it."""
    oldest: str | None
    """The earliest revision that the bundle names."""
    shallow: bool
    """The clone's history is cut off."""

    @property
    def time(self) -> float | None:
        return self.passage.time if self.passage else None


def find_rollout(repository: Path, bundle: Bundle, onset: float | None) -> Rollout:
    history = git(repository, "rev-list", "--topo-order", "HEAD").split()
    age = {commit: n for n, commit in enumerate(history)}
    named = _named_commits(repository, bundle, history)
    deploys: dict[str, Passage | None] = {}
    for passage, commits in named:
        # Of two revisions in one line, the older is the one being replaced.
        newest, *replaced = sorted(commits, key=age.__getitem__)
        known = deploys.get(newest)
        if not known or (passage.time and (not known.time or passage.time < known.time)):
            deploys[newest] = passage
        for commit in replaced:
            deploys.setdefault(commit, None)
    deploys.setdefault(history[0], None if len(deploys) > 1 else _unnamed(bundle, named, onset))
    order = sorted(deploys, key=age.__getitem__)
    live = 0
    while live + 2 < len(order) and _after(deploys[order[live]], onset):
        live += 1
    commit, earlier = order[live], order[live + 1 :]
    shallow = git(repository, "rev-parse", "--is-shallow-repository") == "true"
    if earlier:
        return Rollout(deploys[commit], commit, earlier[0], False, earlier[-1], shallow)
    base = _guess_base(repository, bundle, deploys[commit], history) if len(history) > 1 else None
    return Rollout(deploys[commit], commit, base, True, None, shallow)


def _guess_base(repository: Path, bundle: Bundle, live: Passage | None, history: list[str]) -> str:
    """Guess the commit to diff against when the previous revision is not an ancestor.

    That revision may come from a release branch or a hotfix. Take the earlier of two bounds on
    its fork point: the release at or below its version, and the time of its deploy.
    """
    age = {commit: n for n, commit in enumerate(history)}
    tags = {tag: commit for tag, commit in _tags(repository).items() if age.get(commit)}
    before = live.time if live and live.time else 0
    earlier = (p for p in bundle.passages[Role.DEPLOYS] if p.time and p.time < before - HOUR)
    previous = max(earlier, key=lambda passage: passage.time or 0, default=None)
    if previous:
        named = _release(previous.text)
        tags = {
            tag: commit
            for tag, commit in tags.items()
            if (release := _release(tag)) and (not named or release <= named)
        } or tags
    back = min((age[commit] for commit in tags.values()), default=UNNAMED_DEPTH)
    if previous and previous.time:
        then = f"--before=@{previous.time:.0f}"
        back = max(back, age.get(git(repository, "rev-list", "-1", then, "HEAD"), 0))
    return history[min(back, len(history) - 1)]


def _release(text: str) -> tuple[int, ...]:
    """The numbers of the first version in `text`, unless it is a pre-release."""
    found = _RELEASE.search(text)
    return tuple(map(int, found[0].split("."))) if found else ()


def _after(passage: Passage | None, onset: float | None) -> bool:
    return bool(passage and passage.time and onset and passage.time > onset + CLOCK_SLACK)


def _unnamed(
    bundle: Bundle, named: list[tuple[Passage, set[str]]], onset: float | None
) -> Passage | None:
    """The last deploy before the onset that names no commit of this repository."""
    known = {passage for passage, _ in named}
    others = (p for p in bundle.passages[Role.LOG] if _DEPLOY.search(p.text))
    candidates = [
        passage
        for passage in bundle.passages[Role.DEPLOYS] or others
        if passage.time and passage not in known and not _after(passage, onset)
    ]
    return max(candidates, key=lambda passage: passage.time or 0, default=None)


def _named_commits(
    repository: Path, bundle: Bundle, history: list[str]
) -> list[tuple[Passage, set[str]]]:
    by_prefix = {commit[:7]: commit for commit in history}
    tags = _tags(repository)
    versions = {found[0]: tags[tag] for tag in tags if (found := _VERSION.search(tag))}
    named = []
    for role, passages in bundle.passages.items():
        for passage in passages:
            text = passage.text
            if _NOT_LIVE.search(text):
                continue
            shas = [
                sha
                for sha in _SHA.findall(text.lower())
                if by_prefix.get(sha[:7], "").startswith(sha)
            ]
            commits = {by_prefix[sha[:7]] for sha in shas}
            # Match versions only in lines about deploys: another program's may equal our tag.
            if not commits and (role is Role.DEPLOYS or _DEPLOY.search(text)):
                commits = {tags[name] for name in _TOKEN.findall(text) if name in tags}
                commits |= {versions[name] for name in _VERSION.findall(text) if name in versions}
            if commits := {c for c in commits if by_prefix.get(c[:7]) == c}:
                # Drop a note's or an alert's time, which is not the time of the deploy.
                dated = role not in (Role.ALERT, Role.NOTES)
                named.append((passage if dated else passage._replace(time=None), commits))
    return named


def _tags(repository: Path) -> dict[str, str]:
    listing = git(
        repository,
        "for-each-ref",
        "--format=%(refname:strip=2) %(objectname) %(*objectname)",
        "refs/tags",
    )
    return {row[0]: row[-1] for row in map(str.split, listing.splitlines())}
