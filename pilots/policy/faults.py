"""Which of a team's repositories lack a valid policy file, going by their latest verdicts."""

from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from pilots.models import Installation, PolicyVerdict, Repository
from pilots.models.cards import PolicyOutcome


class PolicyFaults(NamedTuple):
    missing: list[Repository]
    invalid: list[Repository]
    valid: int

    @property
    def is_unused(self) -> bool:
        """Whether no repository has a policy, which is no fault."""
        return bool(self.missing) and not (self.invalid or self.valid)


def policy_faults(team: Installation) -> PolicyFaults:
    """A verdict is set aside if a sync has seen a valid file on the default branch since."""
    verdicts = PolicyVerdict.objects.filter(change__repository=OuterRef("pk"))
    newest = verdicts.order_by("-evaluated_at", "worked_out", "-pk")[:1]
    judged = team.repositories.active().annotate(
        verdict=Subquery(newest.values("verdict")), at=Subquery(newest.values("evaluated_at"))
    )
    faulty: dict[str, list[Repository]] = {
        PolicyOutcome.NO_POLICY: [],
        PolicyOutcome.POLICY_INVALID: [],
    }
    valid = 0
    for repository in judged:
        is_mended = repository.at and (repository.policy_valid_at or repository.at) > repository.at
        if repository.verdict in faulty and not is_mended:
            faulty[repository.verdict].append(repository)
        elif repository.verdict:
            valid += 1
    return PolicyFaults(
        faulty[PolicyOutcome.NO_POLICY], faulty[PolicyOutcome.POLICY_INVALID], valid
    )
