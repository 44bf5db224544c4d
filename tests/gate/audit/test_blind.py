"""The comments are made up, in each vendor's style."""

import pytest

from gate.audit.blind import MAX_CHARACTERS, TextBlock, blind

CLAIM = "The loop skips `rows[0]`."
STYLES = {
    "coderabbit": f"_⚠️ Potential issue_ | _🟠 Major_\n\n**{CLAIM}**\n\n<details>\n"
    "<summary>🤖 Prompt for AI Agents</summary>\n\n```\nIn app.py fix it\n```\n</details>\n\n"
    "<details>\n<summary>🧰 Tools</summary><details><summary>Ruff</summary>x</details></details>\n"
    "<!-- This is an auto-generated comment by CodeRabbit -->\n\n✅ Addressed in commit 1a2b3c",
    "old coderabbit": f"_🛠️ Refactor suggestion_\r\n\r\n{CLAIM}\r\n\r\n"
    "✅ Confirmed as addressed by @ann",
    "cursor": f"### {CLAIM}\n\n**High Severity**\n\n<!-- BUGBOT_BUG_ID: 1 -->\n<!-- LOCATIONS START"
    '\napp.py#L1\nLOCATIONS END -->\n<p><a href="https://cursor.com/open?data=x"><picture>'
    '<source srcset="https://cursor.com/a.svg"><img alt="Fix in Cursor" src="https://cursor.com/'
    'a.svg"></picture></a>&nbsp;</p>\n\n<sup>Reviewed by [Cursor Bugbot](https://cursor.com/bugbot)'
    " for commit 1a2b. Configure [here](https://cursor.com/x).</sup>",
    "codex": "**<sub><sub>![P1 Badge](https://img.shields.io/badge/P1-orange?style=flat)</sub></sub>"
    f"  {CLAIM}**\n\nUseful? React with 👍 / 👎.",
    "gemini": f"![high](https://www.gstatic.com/codereviewagent/high-priority.svg)\n\n{CLAIM}",
    "greptile": f'<a href="#"><img alt="P1" src="https://example.test/p1.svg"></a> **{CLAIM}**\n\n'
    "<details><summary>Prompt To Fix With AI</summary>\n\n`````markdown\nx\n`````\n</details>",
    "old greptile": f"**logic:** {CLAIM}",
    "claude": f"🔴 {CLAIM}\n\n<details>\n<summary>Extended reasoning...</summary>\n\nx\n</details>",
    "sourcery": f"**🟠 High · {CLAIM}**\n\n✅ Addressed in 1a2b3c: it is fixed.",
    "old sourcery": f"**issue (bug_risk):** {CLAIM}",
    "qodo": '<img src="https://img.shields.io/badge/Action_required-634FD1" alt="Action required">'
    f"\n\n1\\. <s>{CLAIM}</s> <code>🐞 Bug</code> <code>✓ Resolved</code>",
    "graphite": f"{CLAIM}\n\n*Spotted by [Graphite Agent](https://app.graphite.com/x)*\n\n"
    "Is this helpful? React 👍 or 👎 to let us know.",
    "copilot": f"[nitpick] {CLAIM}",
}


@pytest.mark.parametrize("body", STYLES.values(), ids=STYLES)
def test_every_vendors_comment_comes_out_alike(body):
    assert blind(body, []) == [TextBlock(CLAIM)]


def test_names_are_masked_but_the_codes_own_words_are_not():
    body = "Ask @lint-o-matic[bot] or Copilot. The cursor and `claude.run()` leak in the parser."
    [block] = blind(body, ["lint-o-matic[bot]", "parser", "cursor", ""], "+parser = 1")
    assert block.text == "Ask [bot] or [bot]. The cursor and `claude.run()` leak in the parser."


def test_code_and_other_html_stay_as_they_are():
    code = "  <!-- a -->\n**kwargs ✅ resolved"
    prose = "Use `<!-- b -->`, not <script>x()</script> or ![a](https://example.test/a.png)"
    assert blind(f"{prose}\n```suggestion\n{code}\n```", []) == [
        TextBlock(prose),
        TextBlock(code, is_code=True),
    ]


@pytest.mark.parametrize("piece", ["<a ", "[", "![a](", "<!--", "<details>", "_", "`", "<picture>"])
def test_a_huge_comment_is_cut_off(piece):
    blocks = blind(piece * MAX_CHARACTERS * 3, [])
    assert blocks[-1].text == "[The rest is cut off.]"
    assert sum(len(block.text) for block in blocks[:-1]) <= MAX_CHARACTERS
