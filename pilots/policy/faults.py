"""Which of a team's repositories lack a valid policy file, going by their latest verdicts."""

from typing import NamedTuple

from django.db.models import OuterRef, Subquery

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
    """A verdict is set aside if a sync has seen a valid file on the default branch since."""
    verdicts = PolicyVerdict.objects.filter(change__repository=OuterRef("pk"))
    newest = verdicts.order_by("-evaluated_at", "worked_out", "-pk")[:1]
    ids = team.repositories.active().values(latest=Subquery(newest.values("pk")))
    latest = PolicyVerdict.objects.filter(pk__in=ids).values_list(
        "change__repository",
        "change__repository__full_name",
        "change__repository__policy_valid_at",
        "verdict",
        "evaluated_at",
    )
    missing, invalid, valid = {}, {}, 0
    for pk, name, valid_at, verdict, judged_at in latest.order_by("change__repository"):
        is_mended = valid_at and valid_at > judged_at
        if verdict == PolicyOutcome.NO_POLICY and not is_mended:
            missing[name] = pk
        elif verdict == PolicyOutcome.POLICY_INVALID and not is_mended:
            invalid[name] = pk
        else:
            valid += 1
    return PolicyFaults(missing, invalid, valid)
