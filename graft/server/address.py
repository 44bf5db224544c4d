"""Network addresses: the one that the console listens on, and each visitor's."""

import re
import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest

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


def client_address(request: HttpRequest) -> str:
    """The visitor's IP address. With an `https` public URL, the TLS proxy reports it."""
    if settings.SECURE_PROXY_SSL_HEADER:
        # The proxy writes the last entry. A visitor can forge the ones before it.
        last = request.headers.get("X-Forwarded-For", "").rpartition(",")[2]
        with suppress(ValueError):
            return str(ip_address(last.strip().partition("%")[0]))
    return str(request.META.get("REMOTE_ADDR", ""))
