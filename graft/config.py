"""Read and validate settings from the environment and `.env`."""

import io
import os
import re
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import environ
from croniter import croniter
from dotenv.parser import parse_stream

from pilots.lib.errors import BadValue, InvalidFile, Problem, UsageError
from pilots.lib.files import read_text
from pilots.lib.urls import web_url

MAX_ENV_FILE_BYTES = 256 * 1024
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")

T = TypeVar("T")


class Variables:
    """The environment, over the values of `.env`. The file's values never reach a subprocess."""

    def __init__(self) -> None:
        named = os.environ.get("GRAFT_ENV_FILE")
        path = Path(named or ".env")
        self.file = path.absolute()
        self.values = {**(_read_env_file(path) if named or path.is_file() else {}), **os.environ}

    def text(self, name: str, default: str = "") -> str:
        return self.values.get(name, "").strip() or default

    def get(self, name: str, parse: Callable[[str], T], default: str = "") -> T:
        """Parse a variable. A value may be a secret, so no error ever repeats it."""
        try:
            return parse(self.text(name, default))
        except BadValue as error:
            raise UsageError(f"{name} {error}") from None
        except OSError as error:
            raise UsageError(f"{name} cannot be used: {error.strerror}") from None
        except (ValueError, RuntimeError):
            raise UsageError(f"{name} is not valid") from None


def _read_env_file(path: Path) -> dict[str, str]:
    values = {}
    text = read_text(path, max_bytes=MAX_ENV_FILE_BYTES)
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            source = binding.original.string
            line = binding.original.line + source.removesuffix(source.lstrip()).count("\n")
            raise InvalidFile(str(path), [Problem(line, "expected NAME=value")])
        if binding.key:
            values[binding.key.upper()] = binding.value or ""
    return values


def private_folder(text: str) -> Path:
    folder = Path(text).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def generated_secret(folder: Path) -> str:
    """Read or create the secret key. If processes race to create it, all get the first one."""
    path = folder / "secret-key"
    try:
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise UsageError(f"GRAFT_DATA_DIR cannot be used: {error.strerror}") from None


def database(url: str) -> dict[str, Any]:
    scheme = urlsplit(url).scheme
    if scheme not in ("sqlite", "postgres", "postgresql"):
        raise BadValue("must start with postgres://, postgresql:// or sqlite://")
    config: dict[str, Any] = environ.Env.db_url_config(url)
    if config["NAME"] in ("", ":memory:"):
        raise BadValue("must name a database")
    if scheme == "sqlite":
        # IMMEDIATE makes a transaction wait for another writer, where it would fail at once.
        # FULL syncs each commit, so a webhook that got a 202 is on disk.
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
        # Create the file first, because SQLite would make it world-readable.
        with suppress(FileExistsError):
            Path(config["NAME"]).touch(mode=0o600, exist_ok=False)
    elif "pool" in config.get("OPTIONS", {}):
        raise BadValue("must not ask for a pool, which the job cluster cannot use")
    else:
        config["OPTIONS"] = {"connect_timeout": 10, **config.get("OPTIONS", {})}
    # psycopg's pool does not survive the job cluster's forks; plain persistent connections do.
    return {**config, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def public_url(text: str) -> str:
    if text and urlsplit(web_url(text)).path:
        raise BadValue("must have no path: give the console a host of its own")
    return text and web_url(text)


def api_url(text: str) -> str:
    url = urlsplit(web_url(text))
    if url.scheme == "http" and url.hostname not in LOOPBACK_HOSTS:
        raise BadValue("must start with https://, as credentials are sent to it")
    return url.geturl()


def app_id(text: str) -> str:
    if text and not re.fullmatch(r"[0-9]+|Iv[\w.]+", text):
        raise BadValue("must be the App's numeric id or its client id")
    return text


def optional_file(text: str) -> Path | None:
    if not text:
        return None
    path = Path(text).expanduser().resolve()
    if not path.is_file():
        raise BadValue("must be the path of a file")
    return path


def names(text: str) -> frozenset[str]:
    """Logins or addresses, in lower case, separated by commas or spaces."""
    found = {name.removeprefix("@") for name in re.split(r"[\s,;]+", text.lower())}
    if not all(re.fullmatch(r"[\w.+@-]*(\[bot\])?[\w.@-]*", name) for name in found):
        raise BadValue("must be logins or addresses, separated by commas")
    return frozenset() if found == {"off"} else frozenset(found - {""})


def unless_off(text: str) -> str | None:
    return None if text.lower() == "off" else text


def cron(text: str) -> str | None:
    if unless_off(text) is None:
        return None
    if len(text.split()) == 5:
        with suppress(ValueError):
            croniter(text).get_next()
            return " ".join(text.split())
    raise BadValue("must be a cron expression of five fields, or off")


def count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5}", text):
        raise BadValue("must be a whole number, 0 or more")
    return int(text.replace(",", ""))


def processes(text: str) -> int:
    if not 1 <= count(text) <= 64:
        raise BadValue("must be from 1 to 64")
    return count(text)


def flag(text: str) -> bool:
    if text.lower() not in ("true", "1", "yes", "on", "false", "0", "no", "off"):
        raise BadValue("must be true or false")
    return text.lower() in ("true", "1", "yes", "on")
