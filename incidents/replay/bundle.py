"""Check an incident's evidence bundle, and copy it for an investigator, masked if need be."""

import bz2
import gzip
import hashlib
import lzma
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Any

from incidents.replay.masking import Masker
from incidents.replay.pack import BUNDLE, KNOWN_CAUSE
from pilots.lib.errors import UsageError

MAX_FILES = 10_000
MAX_DEPTH = 30
MAX_BYTES = 8 * 1024**3
MAX_LINE_BYTES = 16 * 1024**2
"""The longest line that can be masked. Masking holds a whole line in memory."""
DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError)
"""What reading a cut or corrupt file raises."""
_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.GzipFile, compresslevel=1, mtime=0),
    ".tgz": partial(gzip.GzipFile, compresslevel=1, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


@dataclass(frozen=True)
class GivenFile:
    """A bundle file's name, size and hash, as it was given to the investigator."""

    name: str
    size: int = 0
    sha256: str = ""
    withheld: str = ""
    """Why the file was left out, if it was."""


class _Unmaskable(Exception):
    pass


def list_bundle(bundle: Path) -> list[Path]:
    """List the bundle's files by relative path. Refuses a link or file that leaks the answer."""
    if bundle.is_symlink():
        raise UsageError(f"{BUNDLE}/ is a link: put the evidence itself there")
    files: list[Path] = []
    size = 0
    for entries, path in enumerate(_walk(bundle, bundle), 1):
        if path.is_file():
            files.append(path.relative_to(bundle))
            size += path.stat().st_size
        if entries > MAX_FILES:
            raise UsageError(f"{BUNDLE}/ is over the limit of {MAX_FILES:,} files and folders")
        if size > MAX_BYTES:
            raise UsageError(f"{BUNDLE}/ is over the limit of {MAX_BYTES >> 30} GiB")
    if not files:
        raise UsageError(f"{BUNDLE}/ is empty")
    return files


def _walk(folder: Path, bundle: Path) -> Iterator[Path]:
    if len(folder.relative_to(bundle).parts) > MAX_DEPTH:
        raise UsageError(f"{BUNDLE}/ is nested deeper than {MAX_DEPTH} folders")
    for path in sorted(folder.iterdir()):
        name = path.relative_to(bundle.parent)
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(bundle.resolve()):
            raise UsageError(f"{name} is a link that leads outside the bundle")
        if path.name.lower() == KNOWN_CAUSE:
            raise UsageError(f"{name} would give the investigator the answer")
        if not path.is_file() and not path.is_dir():
            raise UsageError(f"{name} is not a file or a folder")
        yield path
        # Skip linked folders: the walk reaches their files by their real paths.
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, bundle)


def copy_bundle(bundle: Path, target: Path, masker: Masker | None) -> list[GivenFile]:
    """Copy the bundle. Links become plain files, as a link's target would reveal the pack."""
    given = []
    target.mkdir()
    for file in list_bundle(bundle):
        name = masker.mask(str(file)) if masker else str(file)
        copy = target / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            if masker:
                _copy_masked(bundle / file, copy, masker)
            else:
                shutil.copyfile(bundle / file, copy)
        except _Unmaskable as error:
            copy.unlink(missing_ok=True)
            given.append(GivenFile(name, withheld=f"{error}, so it cannot be masked"))
            continue
        with copy.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        given.append(GivenFile(name, copy.stat().st_size, digest))
    return given


def open_evidence(path: Path, mode: str = "rb") -> BufferedReader:
    """Open a file as bytes, through the compression that its name gives."""
    file: BufferedReader = _OPENERS.get(path.suffix.lower(), open)(path, mode)
    return file


def _copy_masked(source: Path, target: Path, masker: Masker) -> None:
    # Validate the whole file first, so that slow masking is not wasted on one that is withheld.
    with open_evidence(source) as reader:
        for _ in _whole_lines(reader):
            pass
    with open_evidence(source) as reader, open_evidence(target, "wb") as writer:
        previous = b""
        for block in _whole_lines(reader):
            # Mask each block with the previous line in front: a secret's name may end one block,
            # and its value start the next.
            text = masker.mask((previous + block).decode(errors="surrogateescape"))
            text = text.partition("\n")[2] if previous else text
            writer.write(text.encode(errors="surrogateescape"))
            previous = block[block.rfind(b"\n", 0, -1) + 1 :]


def _whole_lines(reader: BufferedReader) -> Iterator[bytes]:
    try:
        while block := reader.read(1024**2):
            rest = reader.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise _Unmaskable(f"it has a line of over {MAX_LINE_BYTES >> 20} MiB")
            if reader.tell() > MAX_BYTES:
                raise _Unmaskable(f"it unpacks to over {MAX_BYTES >> 30} GiB")
            if b"\0" in block or b"\0" in rest:
                raise _Unmaskable("it is not UTF-8 text")
            yield block + rest
    except DAMAGED:
        raise _Unmaskable("it is cut short or damaged") from None
