"""Keep the pack, repository, clones and results apart. Paths are compared with links resolved."""

import os
import tempfile
from datetime import datetime
from itertools import count
from pathlib import Path

from incidents.replay.pack import Pack
from incidents.replay.render import PILOT_JSON, PILOT_MD
from incidents.replay.repositories import Repositories
from incidents.replay.repository import is_inside
from pilots.lib.errors import UsageError


def require_apart(pack: Pack, repositories: Repositories) -> None:
    if repositories.holds(pack.folder):
        raise UsageError(
            "the pack is inside the repository, where a revision could carry its answers "
            "into the clone: move it out"
        )
    for incident in pack.incidents:
        if repositories.holds(incident.folder):
            raise UsageError(f"{incident.name} in the pack leads into the repository: move it out")
        if incident.name in (PILOT_MD, PILOT_JSON):
            raise UsageError(f"an incident cannot be called {incident.name}")
    temporary = Path(tempfile.gettempdir())
    if repositories.holds(temporary) or is_inside(temporary, pack.folder):
        raise UsageError("clones would be made inside the pack or the repository: change TMPDIR")


def make_out_folder(
    out: Path | None, pack: Pack, repositories: Repositories, now: datetime
) -> Path:
    """Check and create the results folder, so that a bad `--out` fails before any work."""
    folder = Path(os.path.realpath(out or _unused_default(pack, now)))
    for each in (folder, *(folder / incident.name for incident in pack.incidents)):
        if repositories.holds(each):
            raise UsageError(f"--out must be outside the repository, and {each} is inside it")
        if is_inside(each, pack.folder) and not _in_dot_folder(each, pack):
            raise UsageError(
                f"--out inside the pack must be a dot folder at its top, and {each} is not"
            )
        if any(is_inside(each, one.folder) for one in pack.incidents if one.folder.is_symlink()):
            raise UsageError(f"--out must be outside the incidents, and {each} is inside one")
        if each.exists() and not each.is_dir():
            raise UsageError(f"cannot write to {each}: it is not a folder")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}; choose an --out") from error
    return folder


def _unused_default(pack: Pack, now: datetime) -> Path:
    stamp = f"{now:%Y%m%d-%H%M%S}"
    folders = (pack.folder / ".pilot" / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


def _in_dot_folder(path: Path, pack: Pack) -> bool:
    steps = Path(os.path.realpath(path)).parts[len(pack.folder.parts) :]
    return bool(steps) and steps[0].startswith(".")
