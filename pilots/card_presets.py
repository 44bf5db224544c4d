"""Starting values for a card source. Bots change their wording, so each can be edited."""

from typing import NamedTuple


class Preset(NamedTuple):
    label: str
    login: str
    """Empty for a bot that each team runs under an account of its own."""
    marker: str
    pending_markers: tuple[str, ...] = ()
    unavailable_markers: tuple[str, ...] = ()


PRESETS = {
    "graft": Preset("Graft", "", "<!-- graft:managed-comment v1 -->"),
    "claude": Preset(
        "Claude Code action",
        "claude[bot]",
        "**Claude finished @",
        ("Claude Code is working",),
        ("**Claude encountered an error",),
    ),
    "coderabbit": Preset(
        "CodeRabbit",
        "coderabbitai[bot]",
        "summarize by coderabbit.ai",
        ("review in progress by coderabbit.ai",),
        ("skip review by coderabbit.ai", "rate limited by coderabbit.ai"),
    ),
    "copilot": Preset(
        "Copilot code review",
        "copilot-pull-request-reviewer[bot]",
        # The one word in its heading of 2025, its folded summary and `<!-- ccr-overview-v2 -->`.
        "overview",
        (),
        (
            "Copilot encountered an error and was unable to review",
            "Copilot was unable to review this pull request",
            "Copilot wasn't able to review",
        ),
    ),
    # Marking a review stale edits it, and that edit is no new card.
    "cursor": Preset(
        "Cursor Bugbot", "cursor[bot]", "<!-- BUGBOT_REVIEW -->", ("<!-- BUGBOT_REVIEW_STALE",)
    ),
    "gemini": Preset("Gemini Code Assist", "gemini-code-assist[bot]", "## Code Review"),
    "greptile": Preset("Greptile", "greptile-apps[bot]", "<!-- greptile_summary -->"),
    "pr-agent": Preset("PR-Agent", "", "## PR Reviewer Guide", ("Preparing review...",)),
    "qodo": Preset(
        "Qodo",
        "qodo-code-review[bot]",
        "<h3>Code Review by Qodo</h3>",
        ("Qodo is busy working",),
        ("reviews are paused",),
    ),
    "sourcery": Preset("Sourcery", "sourcery-ai[bot]", "start review_guide"),
}
