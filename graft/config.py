"""Parse and validate the value of each kind of setting."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from croniter import croniter

from pilots.lib.errors import BadValue, UsageError
from pilots.lib.urls import web_url

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def private_folder(text: str) -> Path:
    folder(text).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder(text)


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
            "init_command": "PRAGMA synchronous=FULL",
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


def sqlite_file(url: str) -> str | None:
    """The file that a `DATABASE_URL` names, if it names one."""
    with suppress(ValueError):
        if url.lower().startswith("sqlite:"):
            return str(environ.Env.db_url_config(url)["NAME"])
    return None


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
