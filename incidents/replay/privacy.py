"""Decide whether evidence may leave the machine, and whether it is masked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from incidents.replay.investigators.base import Investigator
from incidents.replay.masking import IDENTIFIERS
from pilots.lib.errors import UsageError


@dataclass(frozen=True)
class Privacy:
    hosted: bool = False
    """Whether the user consented with `--hosted`."""
    mask: bool = False
    identifiers: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def is_hosted(self, investigator: Investigator) -> bool:
        """Whether evidence leaves the machine. With `--hosted`, loopback counts as a gateway."""
        return investigator.external and (self.hosted or bool(investigator.leaves_machine))

    def masks(self, investigator: Investigator) -> bool:
        return self.mask and investigator.external

    def require_consent(self, investigator: Investigator) -> None:
        if not self.is_hosted(investigator):
            return
        needs = {
            "--hosted": self.hosted,
            "GRAFT_INCIDENT_MASK=true": self.mask,
            f"an identifier of your own in {IDENTIFIERS}": any(self.identifiers.values()),
        }
        if missing := [need for need, met in needs.items() if not met]:
            why = f" ({investigator.leaves_machine})" if investigator.leaves_machine else ""
            raise UsageError(
                f"the evidence would leave this machine{why}, which needs {' and '.join(missing)}"
            )
