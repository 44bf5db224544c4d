"""Build the investigator that the command-line options ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from incidents.replay.investigators.base import Investigator
from incidents.replay.investigators.command import CommandInvestigator
from incidents.replay.investigators.endpoint import parse_endpoint
from pilots.lib.errors import UsageError

_OWNERS = {
    "model": "model",
    "base_url": "model",
    "command": "command",
    "command_env": "command",
    "command_is_local": "command",
}


@dataclass(frozen=True)
class InvestigatorOptions:
    """With no `name`, a `model` or `command` selects that investigator; else `evidence` runs."""

    name: str | None = None
    model: str = ""
    base_url: str = ""
    command: str = ""
    command_env: Sequence[str] = ()
    command_is_local: bool = False


def choose_investigator(
    choice: InvestigatorOptions, *, api_key: str, hidden: Sequence[Path]
) -> Investigator:
    """`hidden` holds the folders whose paths the investigator must not learn."""
    name = choice.name or ("model" if choice.model else "command" if choice.command else "evidence")
    for option, owner in _OWNERS.items():
        if getattr(choice, option) and owner != name:
            raise UsageError(f"--{option.replace('_', '-')} goes with --investigator {owner}")

    if name == "command":
        return CommandInvestigator(
            choice.command,
            passed=choice.command_env,
            is_local=choice.command_is_local,
            hidden=hidden,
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
