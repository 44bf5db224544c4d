"""The report's sections on policy, the verifier, cost and escaped defects."""

from gate.wording import figures, tables
from metrics.escaped_defects import DefectRate, EscapedDefects
from metrics.side_metrics import PolicyMetrics, SideMetrics
from pilots.lib.markdown import table
from pilots.lib.wording import money, percent


def render(side: SideMetrics) -> str:
    verifier, cost = figures.about_verifier(side.verifier), figures.about_cost(side.cost)
    per_pr = side.cost.per_pr_usd
    blocks = [
        "## Policy verdicts",
        *_policy(side.policy),
        "## Verifier and availability",
        f"- Disagreed: {verifier['disagreed']}\n- Unavailable: {verifier['unavailable']}",
        "## Cost",
        ("" if per_pr is None else f"{money(per_pr)} USD per pull request: ") + cost["total"],
        cost["unpriced"],
        "## Escaped defects",
        _defect_rates(side.escaped_defects),
        figures.about_defects(side.escaped_defects),
    ]
    return "\n\n".join(filter(None, blocks))


def _policy(policy: PolicyMetrics) -> list[str]:
    says = figures.about_policy(policy)
    if "no_data" in says:
        return [says["no_data"]]
    outcomes = tables.policy_outcomes(policy).items()
    rows = ([name, f"{n:,}", percent(n / policy.merged)] for name, n in outcomes)
    return [
        f"{says['share']} {says['target']} **{says['status']}**.",
        table(["At the merged head", "Pull requests", "Share"], rows),
        says["note"],
    ]


def _defect_rates(escaped: EscapedDefects) -> str:
    rates = tables.defect_rates(escaped)
    if not any(rate.incidents or rate.merged for rate in rates.values()):
        return ""
    rows = ([name, f"{r.incidents:,}", f"{r.merged:,}", _per_100(r)] for name, r in rates.items())
    return table(["Period", "Incidents", "Merged", "Per 100 merged (95% interval)"], rows)


def _per_100(rate: DefectRate) -> str:
    if rate.per100 is None:
        return "no data"
    return f"{rate.per100:.2f} ({rate.lower:.2f} to {rate.upper:.2f})"
