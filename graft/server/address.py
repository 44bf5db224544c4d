"""The socket that the console listens on."""

import re
import socket
from typing import NamedTuple

from pilots.lib.errors import UsageError

BACKLOG = 2048
_ADDRESS = re.compile(r"(?:([\w.-]{1,253}):|\[(?=\w{0,4}:)([\w:.%]{2,60})\]:|:?)([0-9]{1,5})")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_address(text: str) -> Address:
    """Read `HOST:PORT`. A port alone is on loopback, and port 0 is any that is free."""
    found = _ADDRESS.fullmatch(text.strip())
    if not found or int(found[3]) > 65535:
        raise UsageError(f"{text[:40]!r} is not an address such as 127.0.0.1:8000")
    return Address(found[1] or found[2] or "127.0.0.1", int(found[3]))


def listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:  # A host name that cannot be encoded is a TypeError.
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UsageError(f"cannot listen on {address}: {cause}; choose another --bind") from error
