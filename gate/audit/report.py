"""Read audits' grades: for an audit's own report, and for a comparison that they cover."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from gate.audit.document import AuditReport, ComparedAudit
from gate.audit.draw import summary_of
from gate.audit.estimate import MOST_UNSAMPLED
from gate.audit.figures import BotSample, GradedFinding, audit_figures
from gate.audit.models import Audit, AuditItem, AuditStratum, Grade
from gate.compare.answer import comparable_pairs
from gate.compare.document import BotComparison
from gate.compare.scope import ON_MERGED, CompareScope
from pilots.lib.database import snapshot
from pilots.lib.window import Window, utc_day
from pilots.models import Finding, Installation
from pilots.models.changes import by_counted_author


def report_audit(audit: Audit) -> AuditReport:
    with snapshot():
        teams, samples = audit.team_ids(), _samples([audit])[audit.pk]
        return AuditReport(
            **dict(summary_of(audit)),
            **dict(audit_figures(samples, lambda a, b: not audit.incomplete)),
            installations=teams,
            made_up=Installation.objects.filter(pk__in=teams, made_up=True).exists(),
            incomplete=audit.incomplete,
            overlapping=[other.name for other in _overlapping(audit, teams)],
        )


def audit_covering(scope: CompareScope, comparison: BotComparison) -> ComparedAudit | None:
    """Compute audit figures for a comparison, from the audits that cover its findings.

    For each bot, the earliest such audit sets the strata. Later draws from the same strata are
    pooled with it, so another draw can add grades but never replace them.
    """
    repositories = [repository.pk for repository in scope.repositories]
    graded = Grade.objects.filter(item__stratum__repository__in=repositories)
    candidates = _during(scope.window).filter(pk__in=graded.values("item__stratum__audit"))
    if not (audits := list(candidates.reverse())):
        return None
    samples = _samples(audits, repositories)
    daily = _findings_by_day(audits, repositories)
    findings = {bot.name: bot.findings for bot in comparison.bots}
    chosen: dict[str, BotSample] = {}
    names = set()
    for audit in audits:
        for bot, sample in samples[audit.pk].items():
            days = {day: n for day, n in daily[bot].items() if audit.since <= day < audit.until}
            later = _findings_left_out(sample, days, scope.window, findings.get(bot, 0))
            if later is not None:
                first = BotSample(sample.sizes, sample.repositories, later=later)
                if chosen.setdefault(bot, first).sizes == sample.sizes:
                    chosen[bot].pool(sample)
                    names.add(audit.name)
    if not chosen:
        return None
    ranked = [] if comparison.incomplete else comparable_pairs(comparison)
    figures = audit_figures(chosen, lambda a, b: any((p.a, p.b) == (a, b) for p in ranked))
    return ComparedAudit(names=sorted(names), **dict(figures))


def _findings_left_out(
    sample: BotSample, audited_days: Mapping[date, int], window: Window, compared: int
) -> int | None:
    """Count the compared findings that the draw missed. None if the sample is unusable.

    It is usable if it has a grade, was drawn only from compared findings, and missed few of them.
    """
    if not any(finding.decided for finding in sample.drawn.values()):
        return None
    if not compared or not all(window.since <= day < window.until for day in audited_days):
        return None
    still_stored = sum(audited_days.values())
    later = compared - min(sample.findings, still_stored)
    deleted = max(sample.findings - still_stored, 0)
    return later if later + deleted <= MOST_UNSAMPLED * compared else None


def _findings_by_day(
    audits: Collection[Audit], repositories: Collection[int]
) -> Mapping[str, Mapping[date, int]]:
    """Each bot's findings on merged pull requests in the audits' windows, by the opening day."""
    span = Window(min(audit.since for audit in audits), max(audit.until for audit in audits))
    findings = Finding.objects.filter(
        ON_MERGED,
        span.holds("change__opened_at"),
        by_counted_author("change__author_login"),
        change__repository__in=repositories,
        change__author_id__isnull=False,
        bot__isnull=False,
    )
    daily: defaultdict[str, dict[date, int]] = defaultdict(dict)
    rows = findings.values_list("bot__name", utc_day("change__opened_at")).annotate(Count("pk"))
    for bot, day, count in rows:
        daily[bot][day] = count
    return daily


def _during(window: Window) -> QuerySet[Audit]:
    return Audit.objects.filter(since__lt=window.until, until__gt=window.since)


def _overlapping(audit: Audit, teams: Collection[int]) -> QuerySet[Audit]:
    """Other audits of the same findings, except those of teams that a token may not see."""
    strata = AuditStratum.objects.all()
    shared = strata.filter(audit=audit, repository=OuterRef("repository"), bot=OuterRef("bot"))
    return (
        _during(audit.window)
        .filter(pk__in=strata.filter(Exists(shared)).values("audit"))
        .exclude(pk__in=strata.exclude(repository__installation__in=teams).values("audit"))
        .exclude(pk=audit.pk)
    )


def _samples(
    audits: Collection[Audit], repositories: Collection[int] | None = None
) -> Mapping[int, Mapping[str, BotSample]]:
    """Load the audits' samples, keyed by audit id and then by bot name."""
    where = Q() if repositories is None else Q(repository__in=repositories)
    strata = AuditStratum.objects.filter(where, audit__in=audits)
    samples: dict[int, defaultdict[str, BotSample]] = {a.pk: defaultdict(BotSample) for a in audits}
    owners = {}
    for pk, audit, bot, repository, acted_on, count in strata.values_list(
        "pk", "audit", "bot__name", "repository", "acted_on", "findings"
    ):
        sample = samples[audit][bot]
        sample.sizes[acted_on] += count
        sample.repositories.add(repository)
        owners[pk] = sample, acted_on
    items = AuditItem.objects.filter(stratum__in=strata).order_by("position")
    for stratum, change, key, gone, grader, grade in items.values_list(
        "stratum", "change", "key", "gone", "grades__grader", "grades__grade"
    ):
        sample, acted_on = owners[stratum]
        finding = sample.drawn.setdefault((change, key), GradedFinding(acted_on, gone))
        if grader:
            finding.grades[grader] = grade
    return samples
