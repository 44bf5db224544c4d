"""Score a report against a known cause. Pure functions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incidents.replay.known_cause import KnownCause
from incidents.replay.report import SPARE_FILES, InvestigationReport, Outcome
from incidents.replay.status import MissKind

UNDECIDED = (Outcome.INSUFFICIENT_EVIDENCE, Outcome.ESCALATED)


class Miss(NamedTuple):
    kind: MissKind
    reason: str
    """It may quote the known cause, so it is never stored in the database."""


def counted_files(known: KnownCause) -> int:
    """How many of a report's first files count for `cites` and `cites_any`."""
    return max(len(set(known.cites)), 1) + SPARE_FILES


def disagreements(report: InvestigationReport, known: KnownCause) -> Iterator[Miss]:
    """Yield each way in which the report differs from the known cause. With none, it matches."""
    if report.outcome is not known.outcome:
        yield Miss(MissKind.WRONG_OUTCOME, f"outcome {report.outcome}, expected {known.outcome}")
    if known.cause_class and report.cause_class is not known.cause_class:
        given = report.cause_class or "not given"
        yield Miss(MissKind.WRONG_CLASS, f"class {given}, expected {known.cause_class}")
    yield from _file_misses(report, known)
    yield from _wording_misses(report, known)


def leads_with_right_file(report: InvestigationReport, known: KnownCause) -> bool:
    return bool(report.files) and report.files[0].path in (*known.cites, *known.cites_any)


def _file_misses(report: InvestigationReport, known: KnownCause) -> Iterator[Miss]:
    # A file that is listed for two of its lines takes one place.
    cited = list(dict.fromkeys(file.path for file in report.files))
    count = counted_files(known)
    counted, too_late = cited[:count], cited[count:]

    if absent := [path for path in known.cites if path not in cited]:
        yield Miss(MissKind.FILE_MISSING, f"the report does not cite {', '.join(absent)}")
    if known.cites_any and set(cited).isdisjoint(known.cites_any):
        yield Miss(MissKind.FILE_MISSING, f"the report cites none of {', '.join(known.cites_any)}")
    needed = [*known.cites, *(known.cites_any if set(counted).isdisjoint(known.cites_any) else [])]
    if late := [path for path in too_late if path in needed]:
        reason = f"the report cites {', '.join(late)}, but not in its first {count} files"
        yield Miss(MissKind.FILE_TOO_LATE, reason)
    if innocent := [path for path in known.never_cites if path in cited]:
        reason = f"the report cites {', '.join(innocent)}, which it must not"
        yield Miss(MissKind.INNOCENT_FILE, reason)


def _wording_misses(report: InvestigationReport, known: KnownCause) -> Iterator[Miss]:
    # `cause` is never searched: a log line quoted in it could match by chance.
    if known.says_insufficient:
        if report.outcome not in UNDECIDED:
            reason = "the report does not say that the evidence was insufficient"
            yield Miss(MissKind.WRONG_OUTCOME, reason)
        elif not _found(patterns := known.says_insufficient.settles, report.settles):
            reason = f"the report does not name what would settle it: {' or '.join(patterns)}"
            yield Miss(MissKind.SETTLES_MISSING, reason)
    if known.no_action and not _found(known.no_action.reason, [report.no_action or ""]):
        expected = " or ".join(known.no_action.reason)
        reason = f"the report does not give the reason why nothing needed doing: {expected}"
        yield Miss(MissKind.NO_ACTION_MISSING, reason)


def _found(patterns: Sequence[str], lines: Sequence[str]) -> bool:
    return any(re.search(p, line, re.IGNORECASE) for p in patterns for line in lines if line)
