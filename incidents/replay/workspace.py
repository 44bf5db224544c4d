"""Prepare the temporary folder that one investigation works in."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from incidents.replay.bundle import GivenFile, copy_bundle
from incidents.replay.git import GitError
from incidents.replay.masking import Masker
from incidents.replay.pack import PackIncident
from incidents.replay.repository import GitRepository
from pilots.lib.errors import UsageError

EVIDENCE_FOLDER = "graft-evidence"
REPORT_FILE = "graft-report.json"


@dataclass(frozen=True)
class Workspace:
    """All that an investigator is told. Nothing here names the incident, pack or repository."""

    clone: Path
    scratch: Path
    """An empty folder beside the clone."""
    given: list[GivenFile]
    masker: Masker | None
    """The masker used on the bundle's copy, if any."""

    @property
    def bundle(self) -> Path:
        return self.clone / EVIDENCE_FOLDER

    def mask(self, text: str) -> str:
        return self.masker.mask(text) if self.masker else text

    def unmask(self, text: str) -> str:
        return self.masker.unmask(text) if self.masker else text


@contextmanager
def prepared_workspace(
    repository: GitRepository, commit: str, incident: PackIncident, masker: Masker | None
) -> Iterator[Workspace]:
    """Make a fresh clone with the evidence in it, and remove it however the block ends."""
    folder = tempfile.TemporaryDirectory(prefix="graft-replay-", ignore_cleanup_errors=True)
    with ExitStack() as cleanups:
        cleanups.callback(folder.cleanup)  # again, in case Ctrl-C lands in the first removal
        name = cleanups.enter_context(folder)
        clone, scratch = Path(name).resolve() / "clone", Path(name).resolve() / "scratch"
        scratch.mkdir()
        try:
            repository.clone(commit, clone, without_tags_naming=incident.folder.name)
        except GitError as error:
            hint = "; use a full clone, not a partial one" if repository.is_partial else ""
            raise UsageError(f"cannot clone the revision: {error}{hint}") from None
        for ours in (EVIDENCE_FOLDER, REPORT_FILE):
            if os.path.lexists(clone / ours):
                raise UsageError(f"the revision tracks {ours}, a name that the replay needs")
        given = copy_bundle(incident.bundle, clone / EVIDENCE_FOLDER, masker)
        yield Workspace(clone, scratch, given, masker)
