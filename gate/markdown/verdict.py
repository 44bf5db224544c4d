"""The report's first screen: the verdict, why, and what is still missing."""

from collections.abc import Iterable

from gate.document import Gate
from gate.wording.verdict import forecast_texts, notices, reported_votes, summary, warning_texts
from pilots.lib.markdown import escape


def render(report: Gate) -> str:
    teams = ", ".join(f"{escape(team.account)} ({team.id})" for team in report.installations)
    pilot = f"Pilot {escape(report.pilot)}. " if report.pilot else ""
    blocks = [
        f"# Gate report: {report.verdict.label}",
        *(f"**{notice}**" for notice in notices(report)),
        f"Bot: **{escape(report.bot)}**" if report.bot else "",
        reported_votes(report),
        summary(report),
        _bullets(reason.message for reason in report.reasons),
    ]
    if report.missing:
        gaps = (
            f"{escape(gap.account)}: {escape(gap.message)} {gap.remedy}" for gap in report.missing
        )
        blocks += ["Missing:", _bullets(gaps)]
    if report.forecast:
        blocks += ["How much longer:", _bullets(forecast_texts(report))]
    if report.lacks_votes:
        flags = " ".join(f"--installation {team.id}" for team in report.installations)
        blocks.append(
            "To see what became of each bot's inline comments, which needs no votes: "
            f"`graft compare {flags} --since {report.since} --until {report.until}`."
        )
    if report.warnings:
        blocks += ["Warnings:", _bullets(warning_texts(report))]
    days = f"{report.since} to {report.last_day}"
    blocks.append(f"{pilot}Teams: {teams}. Votes from {days}, in UTC.")
    return "\n\n".join(block for block in blocks if block)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
