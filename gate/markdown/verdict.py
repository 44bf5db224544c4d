"""The report's first screen: the verdict, why, and what is still missing."""

from collections.abc import Iterable
from datetime import timedelta

from gate.document import Gate
from gate.explanations import forecast_texts, notices, warning_texts
from gate.rule import Step, Verdict
from pilots.lib.markdown import escape
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import percent


def render(report: Gate) -> str:
    teams = ", ".join(f"{escape(team.account)} ({team.id})" for team in report.installations)
    pilot = f"Pilot {escape(report.pilot)}. " if report.pilot else ""
    blocks = [
        f"# Gate report: {report.verdict.label}",
        *(f"**{notice}**" for notice in notices(report)),
        _why(report),
        _bullets(reason.message for reason in report.reasons),
    ]
    if report.forecast:
        blocks += ["How much longer:", _bullets(forecast_texts(report))]
    if report.warnings:
        blocks += ["Warnings:", _bullets(warning_texts(report))]
    last_day = report.until - timedelta(1)
    blocks.append(f"{pilot}Teams: {teams}. Votes from {report.since} to {last_day}, in UTC.")
    return "\n\n".join(block for block in blocks if block)


def _why(report: Gate) -> str:
    votes = report.accuracy
    match report.verdict, report.decided_by:
        case Verdict.PASS, _:
            return "The bot's cards are accurate enough."
        case Verdict.FAIL, Step.COVERAGE:
            return "The pilot covered too few pull requests."
        case Verdict.FAIL, _:
            return "The bot's cards are not accurate enough."
        case _, Step.MINIMUMS:
            so_far = f" So far {percent(votes.accuracy or 0)} of votes say accurate."
            figure = so_far if votes.n >= MIN_CELL else ""
            return f"The evidence is too thin for a verdict.{figure} Still missing:"
        case _:
            return "The minimums are met, but the evidence does not settle it yet."


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
