"""The report's side metrics, which never affect the verdict.

They come from raw rows, so a late rollup cannot make a report wrong. Where a metric has no data,
its figures are null and `supplied_by` names the command that collects it.
"""

from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from django.db.models import Count, Q
from pydantic import PlainSerializer

from metrics import counts
from metrics.escaped_defects import EscapedDefects, escaped_defects
from metrics.review_time.selection import runs_for_report
from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.lib.stats import share
from pilots.lib.validation import Document
from pilots.lib.window import Window
from pilots.models import Bot
from pilots.models.cards import PolicyOutcome
from pilots.models.spend import to_usd

APPROVAL_TARGET = Fraction(30, 100)

SYNC = "graft pilot sync"
IMPORT = "graft import FILE"

# Serialised as a plain decimal string (never 1E-9), so that JSON readers do not make it a float.
Usd = Annotated[Decimal, PlainSerializer(lambda usd: f"{usd.normalize():f}", str)]


class PolicyMetrics(Document):
    """The policy's verdict at the head of each pull request merged in the window."""

    merged: int
    would_approve: int
    would_require: int
    would_block: int
    no_policy: int
    policy_invalid: int
    no_verdict: int
    would_approve_share: float | None
    """`would_approve` over `merged`."""
    target: float = float(APPROVAL_TARGET)
    meets_target: bool | None
    """Null if there is no target, or while the merges with no verdict could still decide it."""
    merged_without_target: int
    """The merges of teams with no policy at all, which `meets_target` leaves out."""
    supplied_by: str | None


class Verifier(Document):
    """How the bot's own check judged the cards made in the window, and how many failed."""

    cards: int
    agree: int
    disagree: int
    error: int
    skipped: int
    disagreement_rate: float | None
    """`disagree` over `agree` plus `disagree`."""
    unavailable: int
    unavailable_rate: float | None
    """`unavailable` over `cards`."""
    displays: int
    unavailable_displays: int
    unavailable_display_rate: float | None
    """The share of non-pending displays that failed."""
    supplied_by: str | None


class Cost(Document):
    """The model calls made in the window."""

    calls: int
    input_tokens: int
    output_tokens: int
    priced_prs: int
    """The pull requests with a priced call. Averaging over the others would count them as free."""
    total_usd: Usd | None
    per_pr_usd: Usd | None
    unpriced_calls: int
    unpriced_tokens: int
    supplied_by: str | None


class SideMetrics(Document):
    policy: PolicyMetrics
    verifier: Verifier
    cost: Cost
    escaped_defects: EscapedDefects


@snapshot()
def side_metrics(
    repositories: Collection[int], window: Window, bots: Collection[Bot] | None = None
) -> SideMetrics:
    plan_for_full_scans()
    whose = Q() if bots is None else Q(bot__in=bots)
    chosen = (runs.baseline for runs in runs_for_report(repositories, window))
    baselines = [run for run in chosen if run and run.merged]
    escaped = escaped_defects(repositories, window, baselines)
    return SideMetrics(
        policy=_policy(repositories, window, escaped.pilot.merged),
        verifier=_verifier(repositories, window, whose),
        cost=_cost(repositories, window, whose),
        escaped_defects=escaped,
    )


def _policy(repositories: Collection[int], window: Window, merged: int) -> PolicyMetrics:
    found = counts.verdicts().total(repositories, window)
    approved, judged = found["merged_would_approve"], sum(found.values())
    no_verdict = max(0, merged - judged)
    exempt, exempt_judged = (
        _in_teams_with_no_policy(repositories, window) if found["merged_no_policy"] else (0, 0)
    )
    needed, to_come = APPROVAL_TARGET * (merged - exempt), no_verdict - (exempt - exempt_judged)
    is_open = judged == exempt_judged or approved < needed <= approved + to_come
    return PolicyMetrics(
        merged=merged,
        would_approve=approved,
        would_require=found["merged_would_require"],
        would_block=found["merged_would_block"],
        no_policy=found["merged_no_policy"],
        policy_invalid=found["merged_policy_invalid"],
        no_verdict=no_verdict,
        would_approve_share=share(approved, merged) if judged else None,
        meets_target=None if is_open else approved >= needed,
        merged_without_target=exempt,
        supplied_by=None if judged else SYNC,
    )


def _in_teams_with_no_policy(repositories: Collection[int], window: Window) -> tuple[int, int]:
    """The merges of teams whose every verdict is "no policy", and how many have that verdict."""
    by_team = (
        counts.verdicts().within(repositories, window).values("change__repository__installation")
    )
    with_policy = Count("pk", filter=~Q(verdict=PolicyOutcome.NO_POLICY))
    teams = by_team.annotate(judged=Count("pk"), with_policy=with_policy).filter(with_policy=0)
    judged = dict(teams.values_list("change__repository__installation", "judged"))
    merges = counts.merged().within(repositories, window)
    return merges.filter(repository__installation__in=judged).count(), sum(judged.values())


def _verifier(repositories: Collection[int], window: Window, whose: Q) -> Verifier:
    found = counts.cards(whose).total(repositories, window)
    shown = counts.displays(whose).total(
        repositories, window, "displays_ok", "displays_unavailable"
    )
    cards, displays = found["cards_ok"] + found["cards_unavailable"], sum(shown.values())
    checked = found["verifier_agree"] + found["verifier_disagree"]
    return Verifier(
        cards=cards,
        agree=found["verifier_agree"],
        disagree=found["verifier_disagree"],
        error=found["verifier_error"],
        skipped=found["verifier_skipped"],
        disagreement_rate=share(found["verifier_disagree"], checked),
        unavailable=found["cards_unavailable"],
        unavailable_rate=share(found["cards_unavailable"], cards),
        displays=displays,
        unavailable_displays=shown["displays_unavailable"],
        unavailable_display_rate=share(shown["displays_unavailable"], displays),
        supplied_by=None if checked else IMPORT,
    )


def _cost(repositories: Collection[int], window: Window, whose: Q) -> Cost:
    priced = Count("change", distinct=True, filter=Q(cost_nanos__isnull=False))
    found = counts.spend(whose).total(repositories, window, priced_prs=priced)
    nanos, prs = found["cost_nanos"], found["priced_prs"]
    return Cost(
        calls=found["calls"],
        input_tokens=found["input_tokens"],
        output_tokens=found["output_tokens"],
        priced_prs=prs,
        total_usd=to_usd(nanos) if prs else None,
        per_pr_usd=to_usd(round(Fraction(nanos, prs))) if prs else None,
        unpriced_calls=found["unpriced_calls"],
        unpriced_tokens=found["unpriced_tokens"],
        supplied_by=None if prs else IMPORT,
    )
