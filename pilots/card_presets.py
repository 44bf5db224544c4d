"""Starting values for well-known bots, and the names that bots get from their accounts."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

SHARED_ACCOUNT = "github-actions[bot]"
"""Every workflow posts as this account, so it says nothing about which tool is speaking."""

_GRAPHQL_SPELLINGS = {"copilot": "copilot-pull-request-reviewer"}


class Preset(NamedTuple):
    label: str
    watches: str
    """Which of the bot's comments the marker picks, as a sentence for the form."""
    login: str
    """Empty for a bot that each team runs under an account of its own."""
    marker: str
    pending_markers: tuple[str, ...] = ()
    unavailable_markers: tuple[str, ...] = ()
    has_common_marker: bool = False
    """Other tools use the same words, so the marker counts only from the preset's account."""
    marks_other_tasks: bool = False
    """The tool marks its other work the same way, so a card alone does not show a reviewer."""

    def fits(self, login: str) -> bool:
        """Whether this account could be the preset's bot."""
        return not self.has_common_marker or app_login(login) == self.login


# Of two presets with one account, the first gives the account its name.
PRESETS = {
    "graft": Preset("Graft", "Its summary comment.", "", "<!-- graft:managed-comment v1 -->"),
    "claude": Preset(
        "Claude Code action",
        "The action's tracking comment, which `prompt:` posts only with `track_progress: true`. "
        "Its heading is the same for every task. If the team also gives Claude other tasks, have "
        "the review prompt write a fixed phrase in that comment, and make that the marker.",
        "claude[bot]",
        "**Claude finished @",
        ("Claude Code is working",),
        ("**Claude encountered an error",),
        marks_other_tasks=True,
    ),
    "claude-review": Preset(
        "Claude Code Review (managed)",
        "The body of its review, with the summary. Not the action's comments, or its check run.",
        "claude[bot]",
        "<!-- bhrv:",
    ),
    "coderabbit": Preset(
        "CodeRabbit",
        "Its summary comment, with the walkthrough. Not its review, which is a second comment.",
        "coderabbitai[bot]",
        "summarize by coderabbit.ai",
        ("review in progress by coderabbit.ai",),
        (
            "skip review by coderabbit.ai",
            "rate limited by coderabbit.ai",
            "failure by coderabbit.ai",
            "review paused by coderabbit.ai",
        ),
    ),
    "copilot": Preset(
        "Copilot code review",
        "The body of its review, with the overview.",
        "copilot-pull-request-reviewer[bot]",
        # The only word common to its 2025 heading, folded summary and `<!-- ccr-overview-v2 -->`.
        "overview",
        (),
        (
            "Copilot encountered an error and was unable to review",
            "Copilot was unable to review this pull request",
            "Copilot wasn't able to review",
        ),
        has_common_marker=True,
    ),
    "cursor": Preset(
        "Cursor Bugbot",
        "The body of its review. It may post none on a clean pull request.",
        "cursor[bot]",
        "<!-- BUGBOT_REVIEW -->",
        ("<!-- BUGBOT_REVIEW_STALE",),  # marking a review stale edits it, and makes no new card
    ),
    "gemini": Preset(
        "Gemini Code Assist",
        "The body of its review. Not its summary of changes.",
        "gemini-code-assist[bot]",
        "## Code Review",
        has_common_marker=True,
    ),
    "greptile": Preset(
        "Greptile",
        "Its summary, if posted as a comment. One in the description cannot be watched.",
        "greptile-apps[bot]",
        "<!-- greptile_summary -->",
    ),
    "greptile-review": Preset(
        "Greptile (summary in the description)",
        "The body of its review, which counts the files reviewed.",
        "greptile-apps[bot]",
        "Edit Code Review Agent Settings",
    ),
    "pr-agent": Preset(
        "PR-Agent",
        "Its reviewer guide, full or incremental.",
        "",
        "PR Reviewer Guide",
        ("Preparing review...",),
    ),
    "qodo": Preset(
        "Qodo",
        "Its code review comment.",
        "qodo-code-review[bot]",
        "<h3>Code Review by Qodo</h3>",
        ("Qodo is busy working", "Looking for bugs?"),
        ("reviews are paused",),
    ),
    "sourcery": Preset(
        "Sourcery",
        "The body of its review, which asks for thumbs. Not its reviewer's guide.",
        "sourcery-ai[bot]",
        "Help me be more useful!",
    ),
}


def app_login(login: str) -> str:
    """An App's login as Graft stores it: in lower case, with `[bot]` and without `@`."""
    bare = login.strip().removeprefix("@").lower().removesuffix("[bot]")
    return f"{_GRAPHQL_SPELLINGS.get(bare, bare)}[bot]"


def bot_name(login: str) -> str:
    """The name of the preset with this account, or else the login without `[bot]`, as a slug."""
    login = app_login(login)
    slug = "-".join(re.findall("[a-z0-9]+", login.removesuffix("[bot]")))[:90].strip("-") or "bot"
    return next((name for name, preset in PRESETS.items() if preset.login == login), slug)


def preset_keys(key: str, login: str = "") -> dict[str, Any]:
    """A `bot` record's keys from a preset. `login` is the account, if it is not the preset's."""
    preset = PRESETS[key]
    return {
        "name": bot_name(preset.login) if preset.login else key,
        "login": login or preset.login,
        "marker": preset.marker,
        "pending_markers": list(preset.pending_markers),
        "unavailable_markers": list(preset.unavailable_markers),
    }


def name_card_source(login: str, marker: str, named: Iterable[tuple[str, str, str]]) -> str:
    """Name the bot for a card source, so that each tool gets one name and no two share it.

    `named` holds the name, login and marker of every team's bots so far.
    """
    login, marker, named = app_login(login), marker.casefold(), list(named)
    name = bot_name(login)
    if login in {preset.login for preset in PRESETS.values()}:
        return name
    for known, preset in PRESETS.items():
        if preset.fits(login) and preset.marker.casefold() in marker:
            return bot_name(preset.login) if preset.login else known
    common = {preset.login for preset in PRESETS.values() if preset.has_common_marker}
    for other, its_login, its_marker in named:
        same_account = its_login and app_login(its_login) == login != SHARED_ACCOUNT
        if same_account or (its_marker.casefold() == marker and app_login(its_login) not in common):
            return other
    taken = {other for other, _, _ in named}
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)
