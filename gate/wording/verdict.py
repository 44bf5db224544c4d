"""The text around a report's verdict: its headline, notices, warnings and forecast."""

from datetime import timedelta

from gate.document import REPORT_WORDING, Gate, WarningCode
from gate.models import TeamBy
from gate.rule import Step, Verdict
from gate.thresholds import COVERAGE_PERCENT
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import counted, percent

HEADLINES = {
    (Verdict.PASS, Step.LEAVE_ONE_OUT): "The bot is accurate enough",
    (Verdict.FAIL, Step.EARLY_FAIL): "The bot is clearly not accurate enough",
    (Verdict.FAIL, Step.COVERAGE): "Too many pull requests were not covered",
    (Verdict.FAIL, Step.ACCURACY): "The bot is not accurate enough",
    (Verdict.INSUFFICIENT_DATA, Step.COLLECTION): "Some data is not collected yet",
    (Verdict.INSUFFICIENT_DATA, Step.MINIMUMS): "Too early to say",
    (Verdict.INSUFFICIENT_DATA, Step.COVERAGE): "Coverage is not known yet",
    (Verdict.INSUFFICIENT_DATA, Step.ACCURACY): "Too close to call",
    (Verdict.INSUFFICIENT_DATA, Step.LEAVE_ONE_OUT): "Too much rests on one voter",
}


@REPORT_WORDING.keep("headline")
def headline(report: Gate) -> str:
    """The words under the verdict."""
    if any(reason.code == "rests_on_reported_votes" for reason in report.reasons):
        return "Too much rests on the bot's own word"
    return HEADLINES[report.verdict, report.decided_by]


@REPORT_WORDING.keep("summary")
def summary(report: Gate) -> str:
    """The headline as a sentence for the Markdown, which has no gauge to show accuracy so far."""
    text, votes = f"{headline(report)}.", report.accuracy
    if report.decided_by != Step.MINIMUMS:
        return text
    so_far = f" So far {percent(votes.accuracy or 0)} of votes say accurate."
    return f"{text}{so_far if votes.n >= MIN_CELL else ''} Still missing:"


@REPORT_WORDING.keep("reported")
def reported_votes(report: Gate) -> str:
    """How many of the votes the bot reported, to go with the verdict."""
    votes, reported = report.accuracy, report.votes_reported
    if reported is None or not votes.n:
        return ""
    count = reported.up + reported.down
    text = f"The bot reported {count:,} of the {counted(votes.n, 'eligible vote')} itself."
    if count and (rest := votes.n - count) >= MIN_CELL:
        text += f" Without them, accuracy is {percent((votes.up - reported.up) / rest)}."
    if report.votes_by_source.button > count:
        text += " Imported button votes are not in that count, though a bot may have recorded them."
    return text


def notices(report: Gate) -> list[str]:
    """The notices that go above the verdict."""
    found = []
    if report.made_up:
        found.append("This is made-up data, from the demo.")
    if report.team_by == TeamBy.REPOSITORY:
        found.append("Each repository was counted as a team, in place of each installation.")
    if report.provisional:
        last = report.complete_until and report.complete_until - timedelta(1)
        complete = f"The last complete day is {last}." if last else "No day is complete yet."
        found.append(f"The figures are provisional. {complete}")
    if report.requested_until:
        found.append(
            "The window had not ended when this report was made. The figures stop partway through "
            f"{report.last_day}."
        )
    if report.teams_purged:
        purged = counted(report.teams_purged, "team")
        found.append(f"A purge has removed the rows of {purged}. The totals still include them.")
    return found


@REPORT_WORDING.keep("warnings")
def warning_texts(report: Gate) -> list[str]:
    return [_warning(code, report) for code in report.warnings]


def _warning(code: WarningCode, report: Gate) -> str:
    match code:
        case "low_coverage":
            coverage = report.coverage
            return (
                f"Of {counted(coverage.prs, 'pull request')}, {coverage.cards:,} showed a card and "
                f"{coverage.provenance:,} have provenance. Unless both reach {COVERAGE_PERCENT}%, "
                "the verdict will be FAIL as soon as the minimums are met, whatever the votes say."
            )
        case "empty_allow_list":
            return "The allow-list names nobody for these teams, so it brought in no vote."
        case "unnamed_bot":
            return (
                f"Some teams' cards came with no bot's name, and are counted as {report.bot}'s. "
                "Name the bot on those teams' pages, or choose a bot to leave them out."
            )
        case "dominant_voter":
            return f"One voter cast {percent(report.top_voter_share or 0)} of the eligible votes."
        case "fragile_pass":
            return (
                "This PASS is fragile. Reviewers of one pull request tend to agree, so the votes "
                f"are worth about {report.confidence.effective_n:,.0f} independent ones, and at "
                f"that size accuracy could be as low as {percent(report.confidence.lower or 0)}."
            )
        case "sources_disagree":
            return (
                "Button votes and reactions differ by more than chance explains. Button votes are "
                "reported by the bot itself, while reactions are read from GitHub."
            )
        case "watched_votes":
            return (
                "Some votes are thumbs on a watched bot's comments. Make sure that the teams use "
                "them to mean accurate, and not useful."
            )
        case _:
            raise ValueError(f"{code} is retired: only a saved report has it, with its own text")


@REPORT_WORDING.keep("forecast")
def forecast_texts(report: Gate) -> list[str]:
    """The obstacles to a verdict, then how many more votes and days it will take."""
    forecast = report.forecast
    if forecast is None:
        return []
    texts = [obstacle.message for obstacle in forecast.obstacles]
    if texts:
        texts.insert(0, "Waiting alone will not bring a verdict.")
    if forecast.votes_needed and (odds := forecast.chances):
        rest = "minimums and coverage" if "low_coverage" in report.warnings else "minimums"
        texts.append(
            f"With {counted(forecast.votes_needed, 'more eligible vote')}, and the other {rest} "
            f"met, the chances are: PASS {_chance(odds.passes)}, FAIL {_chance(odds.fails)}, "
            f"still undecided {_chance(odds.undecided)}."
        )
    if forecast.likely_date:
        labels: dict[str, str] = {each.code: each.label.lower() for each in report.minimums}
        labels["dominant_voter"] = "enough votes from people other than the most active voter"
        last = [
            labels.get(code, "enough votes to settle a close call") for code in forecast.binding
        ]
        texts.append(
            f"If accuracy and the recent pace of {forecast.votes_per_day:,.1f} votes a day hold, "
            f"expect a verdict around {forecast.likely_date}. "
            f"The last to come: {' and '.join(last)}."
        )
    elif not forecast.obstacles:
        texts.append("This window has ended. If voting went on, a later one may have a verdict.")
    return texts


def _chance(chance: float) -> str:
    """In whole percent, and never as a certainty."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
