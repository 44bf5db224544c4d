"""Read a pack, which has one folder for each solved incident."""

import re
from dataclasses import dataclass
from pathlib import Path

from pilots.lib.errors import UsageError
from pilots.lib.files import read_text
from pilots.lib.terminal import terminal_safe

BUNDLE = "bundle"
REVISION = "revision"
KNOWN_CAUSE = "known-cause.yaml"

MAX_INCIDENTS = 1000
MAX_REVISION = 200


@dataclass(frozen=True)
class PackIncident:
    folder: Path

    @property
    def name(self) -> str:
        return terminal_safe(self.folder.name)

    @property
    def bundle(self) -> Path:
        return self.folder / BUNDLE

    def require_complete(self) -> None:
        """Raise if the folder lacks an entry. Opens no file, so the known cause stays unread."""
        present = {
            f"{BUNDLE}/": self.bundle.is_dir(),
            REVISION: (self.folder / REVISION).is_file(),
            KNOWN_CAUSE: (self.folder / KNOWN_CAUSE).is_file(),
        }
        if missing := [name for name, found in present.items() if not found]:
            raise UsageError(f"the incident's folder has no {' and no '.join(missing)}")

    def read_revision(self) -> str:
        return parse_revision(read_text(self.folder / REVISION, max_bytes=4096, name=REVISION))


@dataclass(frozen=True)
class Pack:
    folder: Path
    incidents: list[PackIncident]


def open_pack(path: Path) -> Pack:
    try:
        folder = path.resolve(strict=True)
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
        incidents = [PackIncident(entry) for entry in entries if entry.is_dir()]
    except OSError as error:
        raise UsageError(f"cannot read the pack {path}: {error.strerror}") from error
    except RuntimeError as error:  # a loop of links
        raise UsageError(f"cannot read the pack {path}: {error}") from error
    if (folder / KNOWN_CAUSE).is_file() and (folder / BUNDLE).is_dir():
        raise UsageError(f"{path} is one incident: give the folder that holds it")
    if not incidents:
        raise UsageError(f"the pack {path} has no incidents: it needs a folder for each")
    if len(incidents) > MAX_INCIDENTS:
        raise UsageError(f"the pack {path} is over the limit of {MAX_INCIDENTS:,} incidents")
    return Pack(folder, incidents)


def parse_revision(text: str, name: str = REVISION) -> str:
    """Parse a commit's name. Refuses anything that git would read as an option or a range."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) != 1:
        raise UsageError(f"{name}: must have exactly one non-empty line, and has {len(lines)}")
    (revision,) = lines
    if len(revision) > MAX_REVISION:
        raise UsageError(f"{name}: must be at most {MAX_REVISION} characters")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/+-]*", revision):
        raise UsageError(
            f"{name}: must start with a letter or digit, "
            "and hold only letters, digits and . _ / + -"
        )
    if ".." in revision:
        raise UsageError(f"{name}: must not contain ..")
    return revision
