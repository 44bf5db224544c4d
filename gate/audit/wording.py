"""An audit's figures in words. Its report and the comparison share these sentences."""

from gate.audit.document import AuditedPair, AuditedShare, AuditFigures, AuditReport
from gate.compare.document import PairDifference
from gate.compare.formats import gap_text, whole_percent
from pilots.lib.markdown import escape, table
from pilots.lib.wording import counted


def share_text(share: AuditedShare) -> str:
    """Format a share, such as `31% (24% to 39%)`."""
    if share.rate is None:
        return "too few grades"
    if share.lower == share.upper:
        return whole_percent(share.rate)
    limits = f"{whole_percent(share.lower)} to {whole_percent(share.upper)}"
    return f"{whole_percent(share.rate)} ({limits})"


def pair_sentence(pair: AuditedPair) -> str:
    gap = pair.worth_fixing
    if gap.difference is None:
        return f"{pair.a} and {pair.b} have too few grades to compare."
    if pair.higher:
        verdict = f"{pair.higher} has the higher share worth fixing"
    else:
        verdict = "too close to call" if pair.comparable else "not comparable, so not ranked"
    points = gap_text(PairDifference(**dict(gap)), 100)
    return f"{pair.a} minus {pair.b} is {points} points: {verdict}."


def audit_notes(figures: AuditFigures) -> list[str]:
    """What the grades say of "acted on", and how far they can be trusted."""
    notes = []
    acted, rest = figures.proxy.acted_on, figures.proxy.not_acted_on
    if acted and rest and acted.rate is not None and rest.rate is not None:
        if acted.lower > rest.upper:
            verdict = "“Acted on” predicted “worth fixing” here"
        elif acted.upper < rest.lower:
            verdict = "“Acted on” pointed the wrong way here"
        else:
            verdict = "The grades do not show that “acted on” predicts “worth fixing” here"
        notes.append(
            f"{verdict}: {share_text(acted)} of acted-on findings were worth fixing, "
            f"and {share_text(rest)} of the rest."
        )
    if (agreement := figures.agreement).findings:
        notes.append(
            f"Graders agreed on {agreement.agreed:,} of {counted(agreement.findings, 'finding')} "
            f"that more than one graded ({whole_percent(agreement.rate)})."
        )
    elif figures.graders:
        notes.append("No finding was graded twice, so how often graders agree is unknown.")
    unsure, gone = (sum(getattr(bot, key) for bot in figures.bots) for key in ("unsure", "gone"))
    if unsure or gone:
        notes.append(f"Left out: {unsure:,} graded “unsure”, and {gone:,} deleted from GitHub.")
    return notes


def progress_sentence(figures: AuditFigures) -> str:
    done = sum(bot.graded + bot.unsure + bot.gone for bot in figures.bots)
    drawn = counted(sum(bot.drawn for bot in figures.bots), "drawn finding")
    return f"{done:,} of {drawn} done, by {counted(figures.graders, 'grader')}."


def audit_warnings(report: AuditReport) -> list[str]:
    notes = []
    if report.incomplete:
        notes.append(
            "Collection was incomplete at the draw, so findings may be missing. No bot is ranked."
        )
    if report.overlapping:
        notes.append(f"Other audits drew from these findings: {', '.join(report.overlapping)}.")
    if report.made_up:
        notes.append("This data is made up.")
    return notes


def figures_markdown(figures: AuditFigures) -> list[str]:
    """The table, the pairs and the notes, as blocks."""
    header = ["Bot", "Findings", "Graded", "Worth fixing (95%)", "Wrong (95%)"]
    rows = [
        [
            escape(bot.name),
            f"{bot.findings:,}",
            f"{bot.graded:,}",
            share_text(bot.worth_fixing),
            share_text(bot.wrong),
        ]
        for bot in figures.bots
    ]
    lines = [*map(pair_sentence, figures.pairs), *audit_notes(figures)]
    blocks = [table(header, rows), "\n".join(f"- {escape(line)}" for line in lines)]
    return [block for block in blocks if block]


def report_markdown(report: AuditReport) -> str:
    blocks = [
        f"**Audit {escape(report.name)}:** {progress_sentence(report)}",
        *figures_markdown(report),
        *map(escape, audit_warnings(report)),
    ]
    return "\n\n".join(blocks) + "\n"
