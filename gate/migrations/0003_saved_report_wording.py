"""Store the wording of saved reports, with the first release's for those that it saved."""

from typing import Any

from django.db import migrations, models

Json = dict[str, Any]

HEADLINES = {
    ("PASS", "leave_one_out"): "The bot is accurate enough",
    ("FAIL", "early_fail"): "The bot is clearly not accurate enough",
    ("FAIL", "coverage"): "Too many pull requests were not covered",
    ("FAIL", "accuracy"): "The bot is not accurate enough",
    ("INSUFFICIENT_DATA", "minimums"): "Too early to say",
    ("INSUFFICIENT_DATA", "coverage"): "Coverage is not known yet",
    ("INSUFFICIENT_DATA", "accuracy"): "Too close to call",
    ("INSUFFICIENT_DATA", "leave_one_out"): "Too much rests on one voter",
}


def percent(fraction: float | None) -> str:
    tenths = round((fraction or 0) * 1000)
    if tenths % 50 == 0 and (fraction or 0) < tenths / 1000 - 1e-12:
        tenths -= 1
    return f"{tenths / 10:.1f}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summary(report: Json) -> str:
    match report["verdict"], report["decidedBy"]:
        case "PASS", _:
            return "The bot's cards are accurate enough."
        case "FAIL", "coverage":
            return "The pilot covered too few pull requests."
        case "FAIL", _:
            return "The bot's cards are not accurate enough."
        case _, "minimums":
            so_far = f" So far {percent(report['accuracy']['accuracy'])} of votes say accurate."
            figure = so_far if report["accuracy"]["n"] >= 5 else ""
            return f"The evidence is too thin for a verdict.{figure} Still missing:"
        case _:
            return "The minimums are met, but the evidence does not settle it yet."


def warnings(report: Json) -> list[str]:
    coverage, confidence = report["coverage"], report["confidence"]
    texts = {
        "low_coverage": f"Of {counted(coverage['prs'], 'pull request')}, {coverage['cards']:,} showed a card and {coverage['provenance']:,} have provenance. Unless both reach 98%, the verdict will be FAIL as soon as the minimums are met, whatever the votes say.",
        "empty_allow_list": "The allow-list names nobody for these teams, so it brought in no vote.",
        "dominant_voter": f"One voter cast {percent(report['topVoterShare'])} of the eligible votes.",
        "fragile_pass": f"This PASS is fragile. Reviewers of one pull request tend to agree, so the votes are worth about {confidence['effectiveN'] or 0:,.0f} independent ones, and at that size accuracy could be as low as {percent(confidence['lower'])}.",
        "sources_disagree": "Button votes and reactions differ by more than chance explains. Button votes are reported by the bot itself, while reactions are read from GitHub.",
        "watched_votes": "Some votes are thumbs on a watched bot's comments. Make sure that the teams use them to mean accurate, and not useful.",
        "votes_awaiting_sync": f"Not counted yet: {counted(report['votesAwaitingSync'], 'vote')} on pull requests that the console has still to read.",
        "sync_behind": "A team has no complete sync since the window's end, so votes may be missing.",
        "sync_too_recent": f"The sync has not reached back to the window's start, so early votes may be missing. Run `graft pilot sync --since {report['since']}`.",
    }
    return [texts[code] for code in report["warnings"]]


def forecast(report: Json) -> list[str]:
    if (ahead := report["forecast"]) is None:
        return []
    texts = [obstacle["message"] for obstacle in ahead["obstacles"]]
    if texts:
        texts.insert(0, "Waiting alone will not bring a verdict.")
    if ahead["votesNeeded"] and ahead["likelyVerdict"]:
        rest = "minimums and coverage" if "low_coverage" in report["warnings"] else "minimums"
        texts.append(
            f"At today's accuracy, {counted(ahead['votesNeeded'], 'more eligible vote')} would give a {ahead['likelyVerdict']}, once the other {rest} are met."
        )
    if ahead["likelyDate"]:
        labels = {
            each["code"]: each["message"].split(":")[0].lower() for each in report["minimums"]
        }
        labels["dominant_voter"] = "enough votes from people other than the most active voter"
        last = [
            labels.get(code, "enough votes to settle a close call") for code in ahead["binding"]
        ]
        texts.append(
            f"At the recent pace of {ahead['votesPerDay']:,.1f} votes a day, expect a verdict around {ahead['likelyDate']}. The last to come: {' and '.join(last)}."
        )
    return texts


def store_wording(apps: Any, schema_editor: Any) -> None:
    for saved in apps.get_model("gate", "SavedReport").objects.iterator(100):
        report = saved.document
        saved.wording = {
            "headline": HEADLINES.get((report["verdict"], report["decidedBy"]), ""),
            "summary": summary(report),
            "warnings": warnings(report),
            "forecast": forecast(report),
        }
        saved.save(update_fields=["wording"])


class Migration(migrations.Migration):
    dependencies = [("gate", "0002_saved_report_version")]

    operations = [
        migrations.AddField(
            model_name="savedreport",
            name="wording",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="Its sentences and Markdown, as they were saved.",
            ),
        ),
        migrations.RunPython(store_wording, migrations.RunPython.noop),
    ]
