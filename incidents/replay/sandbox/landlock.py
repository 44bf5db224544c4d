"""Call Linux's Landlock, which lets a process give up access to files for good.

The names and numbers are those of the kernel's `linux/landlock.h`.
"""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

MIN_ABI = 3
"""Linux 6.2. Before it, a sandboxed process could still truncate any file."""

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = (1 << bit for bit in range(4))
_TRUNCATE, _IOCTL_DEV, _RESOLVE_UNIX = (1 << bit for bit in range(14, 17))
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV | _RESOLVE_UNIX
READ = _EXECUTE | _READ_FILE | _READ_DIR
READ_WRITE = (1 << 17) - 1

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_CREATE_RULESET_VERSION = 1
_RULE_PATH_BENEATH = 1
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE = 1 << 1

_libc = ctypes.CDLL(None, use_errno=True)


def abi_version() -> int:
    """The kernel's Landlock version, or 0 if it has none or has it turned off."""
    if sys.platform == "linux":
        with suppress(OSError):
            return _call("syscall", _CREATE_RULESET, 0, 0, _CREATE_RULESET_VERSION)
    return 0


@dataclass(frozen=True)
class Ruleset:
    """What a process may do. Anything that no rule allows is denied."""

    descriptor: int
    known_rights: int

    def allow(self, path: Path, rights: int) -> None:
        """Allow access to a file, or to all under a folder. Skips a missing path or a link."""
        if os.path.realpath(path) != str(path):
            return
        try:
            target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except (FileNotFoundError, PermissionError):
            return
        try:
            if not stat.S_ISDIR(os.fstat(target).st_mode):
                rights &= _FILE_RIGHTS
            rule = struct.pack("=Qi", rights & self.known_rights, target)
            _call("syscall", _ADD_RULE, self.descriptor, _RULE_PATH_BENEATH, rule, 0)
        finally:
            os.close(target)

    def enforce(self) -> None:
        """Restrict this process and all that it starts. Call it in the child, after the fork."""
        _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _drop_capabilities()
        _call("syscall", _RESTRICT_SELF, self.descriptor, 0)


@contextmanager
def new_ruleset() -> Iterator[Ruleset]:
    """Make an empty ruleset that covers every file right and scope that this kernel knows."""
    abi = abi_version()
    rights = READ_WRITE & ~(_IOCTL_DEV if abi < 5 else 0) & ~(_RESOLVE_UNIX if abi < 9 else 0)
    scopes = _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if abi >= 6 else 0
    attributes = struct.pack("=QQQ", rights, 0, scopes)  # the 0 leaves the network open
    descriptor = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        yield Ruleset(descriptor, rights)
    finally:
        os.close(descriptor)


def _drop_capabilities() -> None:
    """Drop root's powers, such as loading a kernel module, which would get around the rules.

    Root keeps its override of file modes. Landlock's rules apply whatever the mode.
    """
    header = ctypes.create_string_buffer(struct.pack("=Ii", _CAPABILITY_VERSION_3, 0))
    current = ctypes.create_string_buffer(24)
    _call("capget", header, current)
    kept = struct.unpack_from("=I", current)[0] & _CAP_DAC_OVERRIDE
    _call("capset", header, struct.pack("=6I", kept, kept, 0, 0, 0, 0))


def _call(function: str, *arguments: object) -> int:
    # `syscall` and `prctl` read each argument as a long, and ctypes would pass an int.
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_libc, function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result
