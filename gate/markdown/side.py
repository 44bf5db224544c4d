"""The report's sections on policy, the verifier, cost and escaped defects."""

from collections.abc import Iterator

from gate import tables
from metrics.escaped import DefectRate, EscapedDefects
from metrics.side import SYNC, Cost, PolicyMetrics, SideMetrics, Verifier
from pilots.lib.markdown import table
from pilots.lib.wording import counted, money, percent

STANDINGS = {True: "met", False: "missed", None: "open until the rest have a verdict"}


def render(side: SideMetrics) -> str:
    return "\n\n".join(
        [
            "## Policy verdicts",
            *_policy(side.policy),
            "## Verifier and availability",
            "\n".join(_verifier(side.verifier)),
            "## Cost",
            *_cost(side.cost),
            "## Escaped defects",
            *_escaped(side.escaped_defects),
        ]
    )


def _policy(policy: PolicyMetrics) -> Iterator[str]:
    merged = counted(policy.merged, "merged pull request")
    if policy.would_approve_share is None:
        lack = f"no verdict on {merged}" if policy.merged else "nothing was merged"
        yield f"No data: {lack}. `{policy.supplied_by}` reads merges and works out their verdicts."
        return
    yield (
        f"The policy would have approved {percent(policy.would_approve / policy.merged)} of "
        f"{merged}. Target of {policy.target:.0%}: **{STANDINGS[policy.meets_target]}**."
    )
    verdicts = tables.policy_outcomes(policy)
    yield table(
        ["At the merged head", "Pull requests", "Share"],
        ([name, f"{n:,}", percent(n / policy.merged)] for name, n in verdicts.items()),
    )
    if policy.no_policy or policy.policy_invalid:
        yield (
            "A merge with no valid `graft.yaml` on its base branch counts as not approved. "
            "`graft policy check FILE` checks one."
        )


def _verifier(verifier: Verifier) -> Iterator[str]:
    checked = verifier.agree + verifier.disagree
    unchecked = f" Errors: {verifier.error:,}. Skipped: {verifier.skipped:,}."
    unchecked = unchecked if verifier.error or verifier.skipped else ""
    if checked:
        yield f"- Disagreed: {_part(verifier.disagree, checked, 'checked card')}.{unchecked}"
    else:
        yield (
            "- Disagreed: no data. The bot reports its verifier's answer in `card` records: "
            f"`{verifier.supplied_by}`, or the events API.{unchecked}"
        )
    failures = [
        _part(part, whole, noun)
        for part, whole, noun in (
            (verifier.unavailable, verifier.cards, "card"),
            (verifier.unavailable_displays, verifier.displays, "display"),
        )
        if whole
    ]
    lack = f"no data. `{SYNC}` reads a watched bot's cards"
    yield f"- Unavailable: {' and '.join(failures) or lack}."


def _cost(cost: Cost) -> Iterator[str]:
    if cost.per_pr_usd is not None and cost.total_usd is not None:
        yield (
            f"{money(cost.per_pr_usd)} USD per pull request: {money(cost.total_usd)} USD "
            f"over {counted(cost.priced_prs, 'pull request')} with a priced call."
        )
    else:
        yield (
            f"No data{': no call has a price' if cost.calls else ''}. The bot reports its calls "
            f"and their cost in `spend` records: `{cost.supplied_by}`, or the events API."
        )
    if cost.unpriced_calls:
        yield (
            f"Unpriced, and left out: {cost.unpriced_calls:,} of {counted(cost.calls, 'call')}, "
            f"with {counted(cost.unpriced_tokens, 'token')}. Add the model's price in the console "
            "for the calls still to come."
        )


def _escaped(escaped: EscapedDefects) -> Iterator[str]:
    rates = tables.defect_rates(escaped)
    if any(rate.incidents or rate.merged for rate in rates.values()):
        yield table(
            ["Period", "Incidents", "Merged", "Per 100 merged (95% interval)"],
            (
                [period, f"{rate.incidents:,}", f"{rate.merged:,}", _per_hundred(rate)]
                for period, rate in rates.items()
            ),
        )
    notes = []
    if escaped.supplied_by:
        notes.append(f"No data for the pilot: nothing was merged. Run `{escaped.supplied_by}`.")
    elif not all(rate.incidents for rate in rates.values()):
        notes.append("Only recorded incidents count: label their fixes, or `graft incident add`.")
    if escaped.unlinked:
        notes.append(f"With no culprit yet, and counted: {escaped.unlinked:,}.")
    if escaped.baseline_supplied_by:
        notes.append(f"No baseline: take one with `{escaped.baseline_supplied_by}`.")
    if notes:
        yield " ".join(notes)


def _per_hundred(rate: DefectRate) -> str:
    if rate.per100 is None:
        return "no data"
    return f"{rate.per100:.2f} ({rate.lower:.2f} to {rate.upper:.2f})"


def _part(part: int, whole: int, noun: str) -> str:
    return f"{percent(part / whole)} ({part:,} of {counted(whole, noun)})"
