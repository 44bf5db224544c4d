"""Draw an audit's sample, and forecast the margin of error for each sample size."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Case, Count, QuerySet, Sum, When

from gate.audit.document import AuditDraw, AuditSummary, DrawnFinding
from gate.audit.estimate import expected_margins
from gate.audit.models import Audit, AuditItem, AuditStratum
from gate.audit.sampling import allocate, interleave
from gate.compare.build import too_many_skipped
from gate.compare.scope import ON_MERGED, CompareScope, has_outcome
from pilots.completeness.check import FINDINGS, check_completeness
from pilots.findings.outcomes import FindingOutcome
from pilots.lib.database import batched, plan_for_full_scans, snapshot, stream
from pilots.lib.errors import UsageError
from pilots.models import Bot, Finding, ThreadPoll

DEFAULT_SIZE = 60
MAX_SIZE = 1000

StratumKey = tuple[int, int, bool]
"""A repository's id, a bot's id, and whether the findings were acted on."""


class SizeForecast(NamedTuple):
    size: int
    grades: int
    """For all the bots together."""
    margins: dict[str, tuple[float, float]]
    """Each bot's `expected_margins`."""


def forecast_sizes(scope: CompareScope, sizes: Iterable[int]) -> list[SizeForecast]:
    counts: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    rows = _population(scope).values_list("bot__name", _acted_on()).annotate(Count("pk"))
    for name, acted_on, count in rows:
        counts[name][acted_on] = count
    return [
        SizeForecast(
            size,
            sum(min(size, count.total()) for count in counts.values()),
            {n: expected_margins(counts[n][True], counts[n][False], size) for n in sorted(counts)},
        )
        for size in sizes
    ]


def draw_audit(
    name: str, scope: CompareScope, size: int = DEFAULT_SIZE, rng: Random | None = None
) -> Audit:
    """Draw and store `size` findings of each bot, or all that it has."""
    if not 1 <= size <= MAX_SIZE:
        raise UsageError(f"size must be from 1 to {MAX_SIZE:,} findings for each bot")
    used = UsageError(f"an audit named {name!r} exists already, and cannot be drawn again")
    if Audit.objects.filter(name_key=name).exists():
        raise used
    with snapshot():
        plan_for_full_scans()
        incomplete = _is_incomplete(scope)
        sizes, order = _sample(scope, size, rng or Random())
        drawn = _describe(order)
    if not order:
        raise UsageError("no bot has a finding on a merged pull request in this window")
    try:
        with transaction.atomic():
            audit = Audit.objects.create(
                name=name,
                since=scope.window.since,
                until=scope.window.until,
                size=size,
                incomplete=incomplete,
            )
            _store(audit, sizes, drawn)
    except IntegrityError:
        if Audit.objects.filter(name_key=name).exists():
            raise used from None
        raise
    return audit


def summary_of(audit: Audit) -> AuditSummary:
    return AuditSummary.model_validate(audit, from_attributes=True)


def draw_of(audit: Audit) -> AuditDraw:
    rows = audit.items().values_list("change__repository", "change__number", "key")
    items = [DrawnFinding(repository=pk, number=number, key=key) for pk, number, key in rows]
    return AuditDraw(**dict(summary_of(audit)), installations=audit.team_ids(), items=items)


def _is_incomplete(scope: CompareScope) -> bool:
    """Whether data is missing or too many threads were unreadable, by the comparison's rule."""
    if check_completeness(
        scope.teams, scope.window, repositories=scope.repositories, finders=FINDINGS
    ).gaps:
        return True
    polls = ThreadPoll.objects.filter(change__in=scope.pull_requests(), skipped__gt=0)
    skipped = polls.aggregate(total=Sum("skipped", default=0))["total"]
    return bool(skipped) and too_many_skipped(skipped, skipped + scope.findings().count())


def _population(scope: CompareScope) -> QuerySet[Finding]:
    findings = scope.findings().filter(ON_MERGED, bot__isnull=False)
    return findings.filter(bot__name__in=scope.bots) if scope.bots else findings


def _acted_on() -> Case:
    return Case(When(has_outcome(FindingOutcome.ACTED_ON), then=True), default=False)


def _sample(scope: CompareScope, size: int, rng: Random) -> tuple[Counter[StratumKey], list[int]]:
    """Count each stratum, and choose findings. Their ids come in the order of grading."""
    names = dict(Bot.objects.filter(installation__in=scope.teams).values_list("pk", "name"))
    sizes: Counter[StratumKey] = Counter()
    ids: defaultdict[tuple[str, bool], array[int]] = defaultdict(lambda: array("q"))
    rows = _population(scope).values_list("pk", "change__repository", "bot", _acted_on())
    for pk, repository, bot, acted_on in stream(rows):
        sizes[repository, bot, bool(acted_on)] += 1
        ids[names[bot], bool(acted_on)].append(pk)
    samples = []
    for name in sorted(set(names.values())):
        acted, others = ids[name, True], ids[name, False]
        counts = allocate(len(acted), len(others), size)
        samples += [rng.sample(acted, counts[0]), rng.sample(others, counts[1])]
    return sizes, interleave(samples, rng)


def _describe(order: list[int]) -> list[tuple[StratumKey, int, str]]:
    """Each finding's stratum, pull request and key."""
    found = {}
    for batch in batched(order, MAX_SIZE):
        rows = Finding.objects.filter(pk__in=batch).values_list(
            "pk", "change__repository", "bot", _acted_on(), "change", "key"
        )
        for pk, repository, bot, acted_on, change, key in rows:
            found[pk] = ((repository, bot, acted_on), change, key)
    return [found[pk] for pk in order]


def _store(
    audit: Audit, sizes: Counter[StratumKey], drawn: list[tuple[StratumKey, int, str]]
) -> None:
    strata = {
        (repository, bot, acted_on): AuditStratum(
            audit=audit, repository_id=repository, bot_id=bot, acted_on=acted_on, findings=count
        )
        for (repository, bot, acted_on), count in sizes.items()
    }
    AuditStratum.objects.bulk_create(strata.values())
    AuditItem.objects.bulk_create(
        AuditItem(stratum=strata[stratum], change_id=change, key=key, position=position)
        for position, (stratum, change, key) in enumerate(drawn, 1)
    )
