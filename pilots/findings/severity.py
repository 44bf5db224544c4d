"""Read the severity label that a bot puts at the top of an inline comment."""

import re

from pilots.findings.outcomes import Severity

LABEL_WITHIN = 500
"""How many characters to search. Further down, the same words are prose or quoted code."""

_LEVELS = {
    Severity.HIGH: ["critical", "high", "p0", "p1", "🔴", "action required"],
    Severity.MEDIUM: ["major", "medium", "p2", "remediation recommended"],
    Severity.LOW: ["minor", "trivial", "low", "p3", "🟡"],
}
_SEVERITY_OF = {label: level for level, labels in _LEVELS.items() for label in labels}
_QODO = "(Action required|Remediation recommended)"
_PATTERNS = {
    "chatgpt-codex-connector[bot]": r"!\[(P[0-3]) Badge\]",
    # Purple marks a fault that was already there, which says nothing of its severity.
    "claude[bot]": r"\A[^\n]*?([🔴🟡🟣])",
    "coderabbitai[bot]": r"\A\s*[_*][^\n]*?(?<![a-z])(Critical|Major|Minor|Trivial)[_*]",
    "cursor[bot]": r"\*\*(High|Medium|Low) Severity\*\*",
    "gemini-code-assist[bot]": r"!\[(?:security-)?(critical|high|medium|low)\]",
    "greptile-apps[bot]": r'<img alt="(P[0-3])"',
    "qodo-code-review[bot]": _QODO,
    "qodo-free-for-open-source-projects[bot]": _QODO,
    "sourcery-ai[bot]": r"\*\*\W{0,4}(Critical|High|Medium|Low) ·",
}
"""By the bot's login, since a team may give a bot any name. The group captures the label."""


def severity_of(login: str, body: str, copilot_severity: str | None = None) -> Severity | None:
    """The bot's own label on a common scale, or None if it gave none."""
    if copilot_severity:
        return _SEVERITY_OF.get(copilot_severity.lower())
    pattern = _PATTERNS.get(login.lower())
    match = re.search(pattern, body.lstrip()[:LABEL_WITHIN]) if pattern else None
    return _SEVERITY_OF.get(match[1].lower()) if match else None
