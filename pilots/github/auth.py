"""Make a client that authenticates as the App, as an installation, or with a token."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from urllib.parse import urlsplit

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from django.conf import settings
from pydantic import Field

from pilots.github.client import Auth, Client
from pilots.github.errors import Forbidden, GitHubError, InstallationGone, Missing
from pilots.github.limits import PATIENT, Limits
from pilots.github.permissions import require_permissions
from pilots.github.values import Value
from pilots.lib.errors import UsageError
from pilots.lib.files import read_text

MAX_KEY_BYTES = 64 * 1024
RENEWAL_MARGIN_SECONDS = 120
SPREAD_WAITS = (1, 2, 2)
"""GitHub can refuse a new token until it has reached every server, which takes up to 5 seconds."""


@dataclass
class TokenAuth(Auth):
    secret: str = field(repr=False)
    advice: str = "check that the token is right and has not expired"

    def token(self, client: Client) -> str:
        return self.secret


@dataclass
class AppAuth(Auth):
    app_id: str
    key: RSAPrivateKey
    advice: str = "check GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY_PATH and this machine's clock"

    def token(self, client: Client) -> str:
        # GitHub accepts a JWT for ten minutes. Leave a minute at each end for clock skew.
        now = int(time.time())
        claims = {"iss": self.app_id, "iat": now - 60, "exp": now + 9 * 60}
        return jwt.encode(claims, self.key, algorithm="RS256")


class Grant(Value):
    token: str = Field(repr=False)
    expires_at: datetime
    permissions: dict[str, str] = {}
    repository_selection: str = ""


@dataclass
class InstallationAuth(Auth):
    app: AppAuth
    installation_id: int
    advice: str = "a new installation token was refused too"
    _grant: Grant | None = None
    _spread_by: float = 0
    _waits: list[int] = field(default_factory=list)

    def grant(self, client: Client) -> Grant:
        soon = time.time() + RENEWAL_MARGIN_SECONDS
        if self._grant is None or self._grant.expires_at.timestamp() < soon:
            try:
                self._grant = Grant.parse(client.exchange_token(self.installation_id, self.app))
            except Missing:
                raise InstallationGone("the App is not installed on GitHub now") from None
            except Forbidden:
                # Do not raise `Forbidden`, which callers treat as the refusal of a single item.
                raise GitHubError("GitHub would not give the App a token (HTTP 403)") from None
            self._spread_by, self._waits = time.monotonic() + sum(SPREAD_WAITS), list(SPREAD_WAITS)
        return self._grant

    def token(self, client: Client) -> str:
        return self.grant(client).token

    def wait_to_retry(self) -> float:
        return self._waits.pop(0) if self._waits and time.monotonic() < self._spread_by else 0

    def discard(self) -> bool:
        self._grant = None
        return True


class InstallationClient(Client):
    auth: InstallationAuth

    @property
    def permissions(self) -> Mapping[str, str]:
        """The installation's permissions. They come with its token, so cost no request."""
        return self.auth.grant(self).permissions

    def require(self, *needed: str) -> None:
        """Raise `MissingPermission` unless these keys of `READ_PERMISSIONS` are granted."""
        require_permissions(self.permissions, needed)


def app_client(limits: Limits = PATIENT) -> Client:
    """A client authenticated as the App itself. It can only list the installations."""
    return Client(settings.GITHUB_API_URL, _app_auth(), limits)


def installation_auth(installation_id: int) -> InstallationAuth:
    return InstallationAuth(_app_auth(), installation_id)


def installation_client(installation_id: int, limits: Limits = PATIENT) -> InstallationClient:
    return InstallationClient(settings.GITHUB_API_URL, installation_auth(installation_id), limits)


def token_client(token: str, limits: Limits = PATIENT) -> Client:
    if not (token.isascii() and token.isprintable()):
        raise UsageError("the GitHub token holds characters that no token has")
    return Client(settings.GITHUB_API_URL, TokenAuth(token), limits)


def personal_client(limits: Limits = PATIENT) -> Client:
    """The client of `--auth token`. `GH_TOKEN` is for github.com, and is sent to no other host."""
    on_github_com = urlsplit(settings.GITHUB_API_URL).netloc.lower() == "api.github.com"
    fallback = settings.GH_TOKEN if on_github_com else ""
    if token := settings.GRAFT_BASELINE_GITHUB_TOKEN or fallback:
        return token_client(token, limits)
    advice = (
        "set it or GH_TOKEN to a GitHub token" if on_github_com else "GH_TOKEN is for github.com"
    )
    raise UsageError(f"GRAFT_BASELINE_GITHUB_TOKEN is not set: {advice}")


def _app_auth() -> AppAuth:
    path = settings.GITHUB_APP_PRIVATE_KEY_PATH
    if not (settings.GITHUB_APP_ID and path):
        name = "GITHUB_APP_PRIVATE_KEY_PATH" if settings.GITHUB_APP_ID else "GITHUB_APP_ID"
        raise UsageError(f"{name} is not set: reading GitHub needs an App (docs/github.md)")
    pem = read_text(path, max_bytes=MAX_KEY_BYTES, name="GITHUB_APP_PRIVATE_KEY_PATH")
    return AppAuth(settings.GITHUB_APP_ID, _private_key(pem))


@lru_cache(maxsize=1)  # checking an RSA key takes longer than most requests
def _private_key(pem: str) -> RSAPrivateKey:
    try:
        key = load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise UsageError("GITHUB_APP_PRIVATE_KEY_PATH must be the .pem file that GitHub gave you")
    return key
