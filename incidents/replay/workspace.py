"""Prepare the temporary folder that one investigation works in."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from incidents.replay.bundle import GivenFile, copy_bundle
from incidents.replay.git import GitError
from incidents.replay.masking import Masker
from incidents.replay.pack import PackIncident
from incidents.replay.repository import GitRepository
from pilots.lib.errors import UsageError

EVIDENCE_FOLDER = "graft-evidence"
REPORT_FILE = "graft-report.json"
_PREFIX = "graft-replay-"


@dataclass(frozen=True)
class Workspace:
    """All that an investigator is given. Nothing here names the incident, pack or repository."""

    clone: Path
    scratch: Path
    """An empty folder beside the clone."""
    given: list[GivenFile]
    masker: Masker | None
    """The masker used on the bundle's copy, if any."""
    token_counts: list[int] = field(default_factory=list)
    """An investigator that knows its token use appends each request's here."""

    @property
    def folder(self) -> Path:
        """Holds the clone and `scratch`. A sandboxed command cannot add to it."""
        return self.clone.parent

    def all_on_machine(self) -> list[Path]:
        """The folders of every investigation under way, this one included."""
        return list(self.folder.parent.glob(f"{_PREFIX}*"))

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
    with ExitStack() as cleanups:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        for _ in range(2):  # twice, since Ctrl-C may interrupt the first removal
            cleanups.callback(_remove, folder)
        clone, scratch = folder / "clone", folder / "scratch"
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


def _remove(folder: Path) -> None:
    """Delete a folder that an investigator has written to, following none of its links.

    Python's own clean-up fails on deep nesting, and before 3.11.8 it follows links to chmod.
    """
    for command in (["rm", "-rf"], ["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
        if os.path.lexists(folder):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL, check=False)
