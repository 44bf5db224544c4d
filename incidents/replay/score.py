"""Score a report against a known cause. Pure functions."""

import re
from collections.abc import Iterator, Sequence

from incidents.replay.known_cause import KnownCause
from incidents.replay.report import InvestigationReport, Outcome

UNDECIDED = (Outcome.INSUFFICIENT_EVIDENCE, Outcome.ESCALATED)


def disagreements(report: InvestigationReport, known: KnownCause) -> Iterator[str]:
    """Yield each way in which the report differs from the known cause. None means a match."""
    if report.outcome is not known.outcome:
        yield f"outcome {report.outcome}, expected {known.outcome}"
    if known.cause_class and report.cause_class is not known.cause_class:
        yield f"class {report.cause_class or 'not given'}, expected {known.cause_class}"

    cited = {file.path for file in report.files}
    if absent := [path for path in known.cites if path not in cited]:
        yield f"the report does not cite {', '.join(absent)}"
    if known.cites_any and cited.isdisjoint(known.cites_any):
        yield f"the report cites none of {', '.join(known.cites_any)}"
    if innocent := [path for path in known.never_cites if path in cited]:
        yield f"the report cites {', '.join(innocent)}, which it must not"

    # `cause` is never searched: a log line quoted in it could match by chance.
    if known.says_insufficient:
        if report.outcome not in UNDECIDED:
            yield "the report does not say that the evidence was insufficient"
        elif not _found(patterns := known.says_insufficient.settles, report.settles):
            yield f"the report does not name what would settle it: {' or '.join(patterns)}"
    if known.no_action and not _found(known.no_action.reason, [report.no_action or ""]):
        expected = " or ".join(known.no_action.reason)
        yield f"the report does not give the reason why nothing needed doing: {expected}"


def _found(patterns: Sequence[str], lines: Sequence[str]) -> bool:
    return any(re.search(p, line, re.IGNORECASE) for p in patterns for line in lines if line)
