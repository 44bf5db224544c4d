"""Turn graded samples into an audit's figures. Pure functions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from gate.audit.document import (
    AuditedBot,
    AuditedGap,
    AuditedPair,
    AuditedShare,
    AuditFigures,
    GraderAgreement,
    ProxyCheck,
)
from gate.audit.estimate import Share, StratumTally, share_difference, stratified_share
from gate.audit.models import GradeValue
from gate.compare.intervals import ALPHA
from pilots.lib.stats import share


@dataclass
class GradedFinding:
    acted_on: bool
    gone: bool = False
    grades: dict[str, str] = field(default_factory=dict)
    """By grader."""

    @property
    def decided(self) -> list[str]:
        return [grade for grade in self.grades.values() if grade != GradeValue.UNSURE]


@dataclass
class BotSample:
    sizes: dict[bool, int] = field(default_factory=lambda: {True: 0, False: 0})
    """The findings in each stratum, by whether they were acted on."""
    repositories: set[int] = field(default_factory=set)
    drawn: dict[tuple[int, str], GradedFinding] = field(default_factory=dict)
    """By the pull request's id and the finding's key."""
    later: int = 0
    """Findings that came after the draw, and so could have any grade."""

    @property
    def findings(self) -> int:
        return sum(self.sizes.values())

    def pool(self, other: "BotSample") -> None:
        """Add another draw from the same strata. A grader's earlier grade of a finding stands."""
        for key, finding in other.drawn.items():
            own = self.drawn.setdefault(key, finding)
            own.grades = finding.grades | own.grades

    def tally(self, acted_on: bool, grade: GradeValue) -> StratumTally:
        """Count a stratum's findings with this grade. Graders of one finding split its weight."""
        decided = [each.decided for each in self.drawn.values() if each.acted_on == acted_on]
        shares = [grades.count(grade) / len(grades) for grades in decided if grades]
        return StratumTally(max(self.sizes[acted_on], len(shares)), len(shares), sum(shares))

    def share(self, grade: GradeValue, alpha: float = ALPHA) -> Share:
        strata = [self.tally(True, grade), self.tally(False, grade), StratumTally(self.later)]
        return stratified_share(strata, alpha)


def audit_figures(
    samples: Mapping[str, BotSample], may_rank: Callable[[str, str], bool]
) -> AuditFigures:
    """Compute the figures. `may_rank` says whether two bots, in name order, may be ranked."""
    names = sorted(samples)
    pairs = list(combinations(names, 2))
    drawn = [finding for sample in samples.values() for finding in sample.drawn.values()]
    return AuditFigures(
        bots=[_bot(name, samples[name]) for name in names],
        pairs=[_pair(a, b, samples, ALPHA / len(pairs), may_rank(a, b)) for a, b in pairs],
        proxy=_proxy_check(samples.values()),
        graders=len({grader for finding in drawn for grader in finding.grades}),
        agreement=_agreement(drawn),
    )


def _bot(name: str, sample: BotSample) -> AuditedBot:
    return AuditedBot(
        name=name,
        findings=sample.findings,
        drawn=len(sample.drawn),
        graded=sum(bool(each.decided) for each in sample.drawn.values()),
        unsure=sum(bool(each.grades) and not each.decided for each in sample.drawn.values()),
        gone=sum(each.gone and not each.grades for each in sample.drawn.values()),
        worth_fixing=AuditedShare.of(sample.share(GradeValue.WORTH_FIXING)),
        wrong=AuditedShare.of(sample.share(GradeValue.WRONG)),
        proxy=_proxy_check([sample]),
    )


def _pair(
    a: str, b: str, samples: Mapping[str, BotSample], alpha: float, ranked: bool
) -> AuditedPair:
    def gap(grade: GradeValue) -> AuditedGap:
        found = share_difference(samples[a].share(grade, alpha), samples[b].share(grade, alpha))
        return AuditedGap(difference=found.rate, lower=found.lower, upper=found.upper)

    worth_fixing, higher = gap(GradeValue.WORTH_FIXING), None
    # With no repository in common, a gap may come from the code and not from the bots.
    if comparable := ranked and bool(samples[a].repositories & samples[b].repositories):
        higher = a if worth_fixing.lower > 0 else b if worth_fixing.upper < 0 else None
    return AuditedPair(
        a=a,
        b=b,
        worth_fixing=worth_fixing,
        wrong=gap(GradeValue.WRONG),
        comparable=comparable,
        higher=higher,
    )


def _proxy_check(samples: Collection[BotSample]) -> ProxyCheck:
    def worth_fixing(acted_on: bool) -> AuditedShare | None:
        strata = [sample.tally(acted_on, GradeValue.WORTH_FIXING) for sample in samples]
        has_findings = any(stratum.findings for stratum in strata)
        return AuditedShare.of(stratified_share(strata)) if has_findings else None

    return ProxyCheck(acted_on=worth_fixing(True), not_acted_on=worth_fixing(False))


def _agreement(drawn: Sequence[GradedFinding]) -> GraderAgreement:
    shared = [finding.decided for finding in drawn if len(finding.decided) > 1]
    agreed = sum(len(set(grades)) == 1 for grades in shared)
    return GraderAgreement(findings=len(shared), agreed=agreed, rate=share(agreed, len(shared)))
