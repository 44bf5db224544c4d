"""Build the investigator that the command-line options ask for."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from incidents.replay.investigators.base import Investigator
from incidents.replay.investigators.command import CommandInvestigator
from incidents.replay.investigators.endpoint import parse_endpoint
from incidents.replay.sandbox.rules import Sandbox
from pilots.lib.errors import UsageError

_OWNERS = {
    "model": "model",
    "base_url": "model",
    "command": "command",
    "command_env": "command",
    "command_is_local": "command",
    "command_write": "command",
}


@dataclass(frozen=True)
class InvestigatorOptions:
    """The command-line options. `name` defaults from `model` or `command`, else to `evidence`."""

    name: str | None = None
    model: str = ""
    base_url: str = ""
    command: str = ""
    command_env: Sequence[str] = ()
    command_is_local: bool = False
    command_write: Sequence[Path] = ()
    no_sandbox: bool = False

    @property
    def sandboxed(self) -> bool | None:
        return not self.no_sandbox if self.command else None

    @property
    def writable(self) -> list[Path]:
        """Folders that the command may write to besides its clone. Agents keep logins in `HOME`."""
        passed = (os.environ.get(name) for name in ("HOME", "TMPDIR") if name in self.command_env)
        return [*self.command_write, *(Path(folder) for folder in passed if folder)]


def choose_investigator(
    choice: InvestigatorOptions, *, api_key: str, unnamed: Sequence[Path], hidden: Iterable[Path]
) -> Investigator:
    """Build the investigator. A command is never told `unnamed`, and cannot read `hidden`."""
    name = choice.name or ("model" if choice.model else "command" if choice.command else "evidence")
    for option, owner in _OWNERS.items():
        if getattr(choice, option) and owner != name:
            raise UsageError(f"--{option.replace('_', '-')} goes with --investigator {owner}")

    if name == "command":
        return CommandInvestigator(
            choice.command,
            passed=choice.command_env,
            is_local=choice.command_is_local,
            unnamed=unnamed,
            sandbox=Sandbox(hidden, choice.writable) if choice.sandboxed else None,
        )
    if name == "evidence":
        from incidents.replay.investigators.evidence.adapter import EvidenceInvestigator

        return EvidenceInvestigator()

    endpoint = parse_endpoint(choice.model, choice.base_url, api_key)
    try:
        from incidents.replay.investigators.model import ModelInvestigator
    except ModuleNotFoundError as error:
        raise UsageError(
            f"--investigator model needs {error.name}: `pip install '.[model]'` in Graft's folder"
        ) from error
    return ModelInvestigator(endpoint)
