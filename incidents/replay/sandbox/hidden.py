"""List the paths that hold an answer or one of Graft's secrets, for the sandbox to hide."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from incidents.replay.pack import Pack
from incidents.replay.render import result_paths
from incidents.replay.repositories import Repositories

RESULT_LINKS = "replay-results"
"""A folder in the data folder, with a link to each run's results."""
_OUTPUTS = [Path("/dev/stdout"), Path("/dev/stderr")]


def hidden_paths(pack: Pack, repositories: Repositories) -> Iterator[Path]:
    yield pack.folder
    for folder in (pack.folder, *(incident.folder for incident in pack.incidents)):
        yield from (entry for entry in folder.glob("*") if entry.is_symlink())
    for repository in repositories.members:
        yield from (*repository.folders, *repository.local_sources())
    for link in (settings.GRAFT_DATA_DIR / RESULT_LINKS).glob("*"):
        yield from result_paths(link)
    yield from _grafts_own_files()


def remember_results(folder: Path) -> None:
    """Note where a run's results go. They quote the known causes, so later runs hide them too."""
    links = settings.GRAFT_DATA_DIR / RESULT_LINKS
    settings.GRAFT_DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    links.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        (links / hashlib.sha256(os.fsencode(folder)).hexdigest()).symlink_to(folder)


def _grafts_own_files() -> Iterator[Path]:
    yield settings.GRAFT_DATA_DIR
    if settings.GITHUB_APP_PRIVATE_KEY_PATH:
        yield settings.GITHUB_APP_PRIVATE_KEY_PATH
    if database := settings.GRAFT_SQLITE_FILE:
        yield from (Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm"))
    # The trace gives the reason for each miss, and may be redirected to a file.
    yield from filter(Path.is_file, [settings.GRAFT_ENV_FILE, *_OUTPUTS])
