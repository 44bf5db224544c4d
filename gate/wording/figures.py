"""The sentences about a report's figures that both the Markdown and the console print.

Each function returns them by name. A sentence is empty where it does not apply.
"""

from collections.abc import Sequence
from typing import Any

from gate.document import REPORT_WORDING, Gate, NamedRepository, Report
from gate.wording import tables
from metrics.escaped_defects import EscapedDefects
from metrics.side_metrics import SYNC, Cost, PolicyMetrics, Verifier
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import counted, listed, money, percent

MOST_REPOSITORIES = 20
POLICY_STATUS = {True: "met", False: "missed", None: "open until the rest have a verdict"}


@REPORT_WORDING.keep("figures")
def about_figures(report: Report) -> dict[str, Any]:
    """All of the sentences below, for the console."""
    return about_votes(report) | {
        "credit": about_credit(report),
        "policy": about_policy(report.policy),
        "verifier": about_verifier(report.verifier),
        "cost": about_cost(report.cost),
        "defects": about_defects(report.escaped_defects),
    }


def about_votes(report: Gate) -> dict[str, str]:
    interval, cards, voted = report.confidence, report.card_accuracy, report.participation
    found = dict.fromkeys(["confidence", "by_card", "participation", "teams_left_out"], "")
    found["repositories_left_out"] = found["other_thumbs"] = ""
    if report.repositories_left_out:
        names = _listed(report.repositories_left_out)
        found["repositories_left_out"] = (
            f"Left out, as {report.bot} is not switched on there: {names}."
        )
    if (thumbs := report.thumbs_not_on_a_card) and (total := thumbs.up + thumbs.down):
        found["other_thumbs"] = (
            f"Not on a card, and so not votes: {counted(total, 'thumb')} on the bot's other "
            f"comments ({thumbs.up:,} up, {thumbs.down:,} down)."
        )
    if report.accuracy.n >= MIN_CELL and interval.lower is not None and interval.upper:
        found["confidence"] = (
            "allowing for agreement within a pull request, accuracy is "
            f"{percent(interval.lower)} to {percent(interval.upper)}, as from "
            f"{interval.effective_n:,.0f} independent votes."
        )
    if cards.accuracy is not None:
        found["by_card"] = (
            f"most voters found {cards.accurate:,} of {counted(cards.cards, 'card')} "
            f"accurate ({percent(cards.accuracy)}), and were evenly split on {cards.tied:,}."
        )
    if voted.share is not None:
        found["participation"] = (
            f"{voted.voted_on:,} of {counted(voted.displayed, 'displayed card')} got an eligible "
            f"vote ({percent(voted.share)})."
        )
    if left_out := tables.teams(report).left_out:
        more = counted(left_out, "more team")
        found["teams_left_out"] = f"The JSON has {more}, with no more votes than these."
    return found


def about_credit(report: Report) -> str:
    """The caveat on review time and escaped defects where several bots ran."""
    if not report.shared_repositories:
        return ""
    return (
        f"Several bots ran in {_listed(report.shared_repositories)}, so review time and escaped "
        f"defects there cannot be credited to {report.bot}."
    )


def _listed(repositories: Sequence[NamedRepository]) -> str:
    names = listed([each.full_name for each in repositories], MOST_REPOSITORIES)
    return f"{names}, named in the JSON" if len(repositories) > MOST_REPOSITORIES else names


def about_policy(policy: PolicyMetrics) -> dict[str, str]:
    merged = counted(policy.merged, "merged pull request")
    if policy.would_approve_share is None:
        lack = f"no verdict on {merged}" if policy.merged else "nothing was merged"
        remedy = f"`{policy.supplied_by}` reads merges and works out their verdicts."
        return {"no_data": f"No data: {lack}. {remedy}"}
    if policy.merged_without_target == policy.merged:
        return {"no_data": f"No `graft.yaml` applied to {merged}, so there is no target to meet."}
    held = policy.merged - policy.merged_without_target
    target = f"Target of {policy.target:.0%}"
    if policy.merged_without_target:
        target += (
            f", over the {held:,} of teams with a policy ({percent(policy.would_approve / held)})"
        )
    subject = "In a team with a policy, a merge" if policy.merged_without_target else "A merge"
    invalid = (
        f"{subject} with no valid `graft.yaml` on its base branch counts as not approved. "
        "`graft policy check FILE` checks one."
    )
    share = percent(policy.would_approve_share)
    return {
        "share": f"The policy would have approved {share} of {merged}.",
        "target": f"{target}:",
        "status": POLICY_STATUS[policy.meets_target],
        "note": invalid if policy.no_policy or policy.policy_invalid else "",
    }


def about_verifier(verifier: Verifier) -> dict[str, str]:
    disagreed = _part(verifier.disagree, verifier.agree + verifier.disagree, "checked card") or (
        "no data. The bot reports its verifier's answer in `card` records: "
        f"`{verifier.supplied_by}`, or the events API"
    )
    unchecked = f" Errors: {verifier.error:,}. Skipped: {verifier.skipped:,}."
    cards = _part(verifier.unavailable, verifier.cards, "card")
    displays = _part(verifier.unavailable_displays, verifier.displays, "display")
    lack = f"no data. `{SYNC}` reads a watched bot's cards"
    return {
        "disagreed": f"{disagreed}.{unchecked if verifier.error or verifier.skipped else ''}",
        "unavailable": f"{' and '.join(filter(None, [cards, displays])) or lack}.",
    }


def about_cost(cost: Cost) -> dict[str, str]:
    total = (
        f"No data{': no call has a price' if cost.calls else ''}. The bot reports its calls "
        f"and their cost in `spend` records: `{cost.supplied_by}`, or the events API."
    )
    if cost.total_usd is not None:
        prs = counted(cost.priced_prs, "pull request")
        total = f"{money(cost.total_usd)} USD over {prs} with a priced call."
    unpriced = (
        f"Unpriced, and left out: {cost.unpriced_calls:,} of {counted(cost.calls, 'call')}, "
        f"with {counted(cost.unpriced_tokens, 'token')}. Add the model's price in the console "
        "for the calls still to come."
    )
    return {"total": total, "unpriced": unpriced if cost.unpriced_calls else ""}


def about_defects(escaped: EscapedDefects) -> str:
    notes = []
    if escaped.supplied_by:
        notes.append(f"No data for the pilot: nothing was merged. Run `{escaped.supplied_by}`.")
    elif not all(rate.incidents for rate in tables.defect_rates(escaped).values()):
        notes.append("Only recorded incidents count: label their fixes, or `graft incident add`.")
    if escaped.unlinked:
        notes.append(f"With no culprit yet, and counted: {escaped.unlinked:,}.")
    if escaped.baseline_supplied_by:
        notes.append(f"No baseline: take one with `{escaped.baseline_supplied_by}`.")
    return " ".join(notes)


def _part(part: int, whole: int, noun: str) -> str:
    return f"{percent(part / whole)} ({part:,} of {counted(whole, noun)})" if whole else ""
