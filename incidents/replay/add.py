"""Write a new incident into a pack, from its fix and its evidence."""

import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml

from incidents.replay.bundle import list_bundle
from incidents.replay.fix_quotes import refuse_quotes
from incidents.replay.folders import require_apart
from incidents.replay.known_cause import MAX_ITEMS, KnownCause, parse_known_cause
from incidents.replay.pack import KNOWN_CAUSE, REVISION, Pack, PackIncident, parse_revision
from incidents.replay.report import CauseClass, Outcome
from incidents.replay.repositories import Repositories
from incidents.replay.repository import GitRepository, is_inside
from incidents.replay.revision import require_not_moved_on
from incidents.replay.source_paths import is_configuration, is_source
from pilots.lib.errors import UsageError
from pilots.lib.files import write_files


def add_incident(
    pack: Path,
    name: str,
    repositories: Repositories,
    *,
    fix: str,
    revision: str | None,
    evidence: Sequence[Path],
) -> tuple[PackIncident, KnownCause]:
    """Write the incident whole or not at all. `revision` defaults to the fix's first parent."""
    pack = Path(os.path.realpath(pack))
    incident = _new_incident(pack, name)
    require_apart(Pack(pack, [incident]), repositories)
    repository, fix = _locate(fix, repositories, "--fix")
    if not (parent := repository.find(f"{fix}^")):
        raise UsageError(f"--fix {fix[:12]} has no parent in the repository; is the clone shallow?")
    revision = revision or parent
    _, commit = _locate(revision, Repositories([repository]), "--revision")
    repositories.require_unfixed(commit, fix)
    paths = _faulty_files(repository, commit, fix)
    text = _known_cause_text(repository.subject(fix), paths, fix)
    known = parse_known_cause(text)

    pack.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Build it in a dot folder, which runs ignore, so that none sees half an incident.
    with tempfile.TemporaryDirectory(dir=pack, prefix=".adding-") as scratch:
        draft = PackIncident(Path(scratch, name))
        write_files({draft.folder / REVISION: f"{commit}\n", draft.folder / KNOWN_CAUSE: text})
        _copy_evidence(evidence, draft.bundle)
        require_not_moved_on(revision, commit, repository, draft.bundle)
        refuse_quotes(draft.bundle, repository, revision=commit, fix=fix, paths=paths)
        draft.folder.rename(incident.folder)
    return incident, known


def _locate(text: str, repositories: Repositories, option: str) -> tuple[GitRepository, str]:
    """Find a commit as a person types it, which may end in `^` or `~N`."""
    name = parse_revision(re.sub(r"[~^][~^0-9]*$", "", text), option)
    return repositories.locate(name + text.strip().removeprefix(name), option)


def _new_incident(pack: Path, name: str) -> PackIncident:
    if name.startswith(".") or "/" in name:
        raise UsageError("NAME is a folder's name: it cannot start with a dot or hold a slash")
    if pack.exists() and not pack.is_dir():
        raise UsageError(f"the pack {pack} is not a folder")
    if os.path.lexists(pack / name):
        raise UsageError(f"the pack already has {name}")
    return PackIncident(pack / name)


def _faulty_files(repository: GitRepository, commit: str, fix: str) -> list[str]:
    """The source files that the fix changed, and that the revision has for a report to name."""
    changed = repository.git("diff-tree", "-r", "-z", "--name-only", f"{fix}^", fix).split("\0")
    tracked = set(repository.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0"))
    paths = [path for path in changed if path and path in tracked and is_source(path)]
    # Prefer code files: a manifest that changes along with code is usually a version bump.
    paths = [path for path in paths if not is_configuration(path)] or paths
    if not paths:
        raise UsageError(f"--fix {fix[:12]} changes no source file that the revision has")
    if len(paths) > MAX_ITEMS:
        raise UsageError(f"--fix {fix[:12]} changes over {MAX_ITEMS} source files")
    return paths


def _known_cause_text(subject: str, paths: list[str], fix: str) -> str:
    known = {
        "cause": subject or f"Fixed by {fix[:12]}.",
        "outcome": str(Outcome.DIAGNOSED),
        "class": str(CauseClass.CONFIG if is_configuration(paths[0]) else CauseClass.CODE),
        # A fix often changes more files than were at fault, so any one of them will do.
        "cites" if len(paths) == 1 else "cites_any": paths,
        "fix": fix,
    }
    heading = "# Confirm the cause: it is only the subject of the fix.\n"
    return heading + yaml.safe_dump(known, sort_keys=False, allow_unicode=True)


def _copy_evidence(evidence: Sequence[Path], bundle: Path) -> None:
    """Copy each file or folder under its own name."""
    for source in evidence:
        target = bundle / Path(os.path.normpath(source.absolute())).name
        if is_inside(bundle, source):
            raise UsageError(f"--evidence {source} holds the pack")
        if target.exists():
            raise UsageError(f"two of --evidence are called {target.name}: give their folders")
        if source.is_dir():
            copies = {source / file: target / file for file in list_bundle(source.resolve())}
        elif source.is_file():
            copies = {source: target}
        else:
            raise UsageError(f"--evidence {source} is not a file or a folder")
        for file, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
