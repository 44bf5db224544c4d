"""Parse `--model` and `--base-url`, and tell whether the model is on this machine."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pilots.lib.errors import BadValue, UsageError
from pilots.lib.urls import web_url

VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
# Ollama forwards `gpt-oss:120b-cloud` and `glm-4.6:cloud` to its own servers.
_RELAYED = re.compile(r"[:-]cloud(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Endpoint:
    protocol: str
    model: str
    url: str
    api_key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_openais_own(self) -> bool:
        """Whether this is OpenAI's API, or one of its regions such as `eu.api.openai.com`."""
        own = urlsplit(VENDOR_URLS["openai"]).hostname
        return f".{self.host}".endswith(f".{own}")

    @property
    def is_loopback(self) -> bool:
        try:
            return self.host == "localhost" or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def leaves_machine(self) -> str | None:
        if not self.is_loopback:
            return f"the model is at {self.host}"
        return f"{self.model} is relayed to a cloud" if _RELAYED.search(self.model) else None


def parse_endpoint(model: str, base_url: str, api_key: str) -> Endpoint:
    """Parse `model`: `openai:NAME`, `anthropic:NAME`, or a name on an OpenAI-style server."""
    protocol, _, name = model.strip().partition(":")
    protocol = protocol.lower()
    if protocol not in VENDOR_URLS:
        protocol, name = "openai", model.strip()
        if name and not base_url:
            raise UsageError("--model needs --base-url, or openai: or anthropic: before its name")
    if not name or len(name) > 200 or not name.isprintable():
        raise UsageError("--investigator model needs --model, a name of at most 200 characters")
    try:
        url = web_url(base_url.strip() or VENDOR_URLS[protocol])
    except (BadValue, ValueError) as error:
        fault = error if isinstance(error, BadValue) else "is not a valid URL"
        raise UsageError(f"--base-url {fault}") from None
    if protocol == "anthropic":
        url = url.removesuffix("/v1")  # its client adds that
    endpoint = Endpoint(protocol, name, url, api_key)
    if api_key and url.startswith("http:") and not endpoint.is_loopback:
        raise UsageError(
            "--base-url must start with https://, as GRAFT_MODEL_API_KEY is sent to it"
        )
    return endpoint
