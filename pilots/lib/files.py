"""Read small text files, and write files atomically."""

import errno
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pilots.lib.errors import Aborted, UsageError

OWNER_ONLY = 0o600
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}: line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_text(path: Path, *, max_bytes: int, name: str | None = None) -> str:
    """Read a UTF-8 file, with or without a BOM. Errors call it `name`, or else by its path."""
    name = name or str(path)
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from error
    if len(content) > max_bytes:
        raise UsageError(f"{name} is over the limit of {max_bytes // 1024:,} KiB")
    return decode(content, name)


def write_files(contents: Mapping[Path, str], *, mode: int = OWNER_ONLY) -> None:
    """Write the files, making their folders. None is replaced until all are safely on disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, text in contents.items():
            if path.is_dir():
                raise UsageError(f"cannot write {path}: it is a folder")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
            drafts[path] = Path(draft)
            with os.fdopen(descriptor, "wb") as file:
                os.fchmod(descriptor, mode)
                file.write(text.encode(errors="replace"))
                file.flush()
                os.fsync(descriptor)
        for path, draft_path in drafts.items():
            draft_path.replace(path)
    except FileExistsError as error:
        raise UsageError(f"cannot write {path}: {error.filename} is not a folder") from error
    except OSError as error:
        failure = Aborted if error.errno in _DISK_FAULTS else UsageError
        raise failure(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft_path in drafts.values():
            draft_path.unlink(missing_ok=True)
