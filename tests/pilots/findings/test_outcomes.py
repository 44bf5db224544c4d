from itertools import product

import pytest

from pilots.findings.outcomes import outcome_of
from pilots.findings.severity import severity_of

SIGNALS = list(
    product(
        [None, False, True], [None, "fixed", "disputed", "acknowledged"], [None, "person", "bot"]
    )
)


@pytest.mark.parametrize("state", ["open", "abandoned"])
def test_an_unmerged_pull_request_decides_the_outcome(state):
    assert {outcome_of(state, *signals).outcome for signals in SIGNALS} == {state}


@pytest.mark.parametrize(
    ("signals", "outcome", "reason"),
    [
        ((True, "disputed", "person"), "rejected", "disputed"),
        ((True, "acknowledged", None), "actedOn", "changed its lines"),
        ((False, "fixed", None), "actedOn", "said that it was fixed"),
        ((False, "acknowledged", "bot"), "acknowledged", "replied"),
        ((None, None, "person"), "acknowledged", "resolved"),
        ((False, None, "bot"), "ignored", "A bot resolved it"),
        ((None, None, None), "ignored", "no person responded"),
    ],
)
def test_the_first_outcome_that_applies_wins(signals, outcome, reason):
    found = outcome_of("merged", *signals)
    assert found.outcome == outcome
    assert reason in found.reason


def test_a_bot_resolving_a_thread_changes_no_outcome():
    for changed, response, _ in SIGNALS:
        by_bot, by_nobody = (outcome_of("merged", changed, response, by) for by in ("bot", None))
        assert by_bot.outcome == by_nobody.outcome


@pytest.mark.parametrize(
    ("login", "body", "severity"),
    [
        ("coderabbitai", "_⚠️ Potential issue_ | _🔴 Critical_\n\n**Text**", "high"),
        ("coderabbitai", "_⚠️ Potential issue_ | _🟠 Major_ | _⚡ Quick win_\r\n", "medium"),
        ("coderabbitai", "\n_🧹 Nitpick_ | _🟡 Minor_\n\n_Critical_ path", "low"),
        ("coderabbitai", "_⚠️ Potential issue_\n\n**Critical** path", None),
        ("cursor", "### A bug\n\n**Medium Severity**\n", "medium"),
        ("greptile-apps", '<a href="#"><img alt="P1" src="p1.svg"></a> Text', "high"),
        ("claude", "🔴 This drops rows", "high"),
        ("claude", "🟡 Nit: a name", "low"),
        ("claude", "🟣 Already there, unlike 🔴 ones", None),
        ("chatgpt-codex-connector", "**<sub><sub>![P2 Badge](x)</sub></sub> Text**", "medium"),
        ("chatgpt-codex-connector", "![P3 Badge](x)", "low"),
        ("gemini-code-assist", "![critical](x.svg)\n\nText", "high"),
        ("qodo-code-review", '<img alt="Remediation recommended">', "medium"),
        ("sourcery-ai", "**🟠 High · bug** Text", "high"),
        ("graphite-app", "**High Severity**", None),
        ("cursor", "text " * 200 + "**High Severity**", None),
    ],
)
def test_severity_is_the_bots_own_label(login, body, severity):
    assert severity_of(f"{login}[bot]", body) == severity
