"""Which of a team's repositories lack a valid policy file, going by their latest verdicts."""

from typing import NamedTuple

from django.db.models import Case, OuterRef, Subquery, Value, When

from pilots.models import Installation, PolicyVerdict
from pilots.models.cards import PolicyOutcome


class PolicyFaults(NamedTuple):
    """Repository ids by name, and how many others have a valid policy."""

    missing: dict[str, int]
    invalid: dict[str, int]
    valid: int

    @property
    def is_unused(self) -> bool:
        """Whether no repository has a policy, which is no fault."""
        return bool(self.missing) and not (self.invalid or self.valid)


def policy_faults(team: Installation) -> PolicyFaults:
    """Sort repositories by their latest verdict, unless a sync has since seen a valid file."""
    verdicts = PolicyVerdict.objects.filter(change__repository=OuterRef("pk"))
    newest = verdicts.order_by("-evaluated_at", "worked_out", "-pk")[:1]
    mended = When(evaluated_at__lt=OuterRef("policy_valid_at"), then=Value("mended"))
    outcome = Subquery(newest.values(outcome=Case(mended, default="verdict")))
    missing, invalid, valid = {}, {}, 0
    for pk, name, verdict in team.repositories.active().values_list("pk", "full_name", outcome):
        if verdict == PolicyOutcome.NO_POLICY:
            missing[name] = pk
        elif verdict == PolicyOutcome.POLICY_INVALID:
            invalid[name] = pk
        elif verdict:
            valid += 1
    return PolicyFaults(missing, invalid, valid)
