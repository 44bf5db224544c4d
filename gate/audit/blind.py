"""Blind a comment: remove signs of which bot wrote it, and of its outcome. Pure functions.

The result is plain text, which a page must escape. HTML other than known branding is kept as text,
because the finding may be about it. Every regex repeat is bounded, to limit backtracking on a
crafted comment.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

MAX_CHARACTERS = 20_000
MASK = "[bot]"

_VENDORS = (
    r"coderabbit(?:ai)?|copilot|bugbot|greptile|claude|anthropic|codex|chatgpt|openai|gemini"
    r"|qodo|codium|pr-agent|sourcery|graphite|(?-i:Cursor)|(?<=@)cursor|cursor(?=\.com)"
)
_LEVELS = (
    "critical|major|minor|trivial|high|medium|low|p[0-3]|nit(?:pick)?|important|pre-existing"
    "|action required|remediation recommended"
)
_KINDS = "issue|suggestion|question|bug|logic|style|syntax|security|praise|note|todo"
_EMOJI = r"\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff\ufe0f\u200d\u2139\u24d8"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_FENCE = re.compile(r"\s{0,8}(`{3,}|~{3,})[^`]*$")
_HIDDEN = re.compile(r"(`[^`\n]{1,500}`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_DETAILS = _pattern(r"(?<!`)</?details(?: open)?>")
_BOILERPLATE = _pattern(
    r"\s{0,200}<summary>[^\n]{0,60}?(?:prompt|committable|analysis chain|tools|learnings"
    r"|additional locations|extended reasoning)"
)
_BRANDED = _pattern(rf"{_VENDORS}|shields\.io|gstatic\.com|alt=\"(?:{_LEVELS})\"|!\[(?:{_LEVELS})")
_MEDIA = _pattern(
    r"<a\b[^<>]{0,8000}>\s{0,20}<(?:picture|img)\b.{0,3000}?</a>|<picture>.{0,3000}?</picture>"
    r"|<img\b[^<>]{0,2000}>|\[?!\[[^\[\]]{0,200}\]\([^()]{0,2000}\)(?:\]\([^()]{0,8000}\))?"
)
_LINK = _pattern(r"\[([^\[\]]{1,200})\]\(([^()]{1,8000})\)|<a\b([^<>]{0,8000})>([^<>]{0,200})</a>")
_STYLE_TAGS = _pattern(
    r"</?(?:sub|sup|summary|details|b|strong|i|em|s|del|p|pre|code|blockquote|br|hr|h\d)\s?/?>"
    r"|&nbsp;|~~|\*\*"
)
_FOOTER = _pattern(
    r"^\W{0,12}(?:useful\? react|is this helpful|was this (?:helpful|report)|react with"
    r"|fix in (?:cursor|web|claude|codex)|fix this →|copilot uses ai|copy this prompt"
    r"|triggered by (?:project|team) rule|prevent this .{0,40}rule)"
)
_CREDIT = _pattern(
    r"^\W{0,12}(?:(?:spotted|reviewed|generated|powered|written) (?:by|with) |tip: )"
)
_OUTCOME = _pattern(r"[✅✓✔☑]\ufe0f?\W{0,4}(?:confirmed as )?(?:addressed|resolved|fixed).*")
_LABEL_LINE = _pattern(
    rf"^\W{{0,12}}(?:(?:{_LEVELS})(?: severity| priority)?\W{{0,12}}$"
    rf"|severity\W{{1,6}}(?:{_LEVELS})"
    r"|(?:potential issue|refactor suggestion|verification agent)\W{0,12}$)"
    rf"|^_[^_]{{1,60}}_(?: \| _[^_]{{1,60}}_){{1,4}}$|^_[{_EMOJI}][^_]{{1,60}}_$"
)
_LABEL_PREFIX = _pattern(
    rf"^(?:\[(?:{_LEVELS})\]|(?:{_LEVELS}) ·"
    rf"|(?:{_LEVELS}|{_KINDS})(?: \([\w -]{{1,40}}\))?:|\d\\\.)\s*"
)
_TAG = re.compile(rf"<code>[{_EMOJI}][^<>]{{0,40}}</code>")
_INLINE_CODE = re.compile(r"(`[^`]{1,500}`)")


class TextBlock(NamedTuple):
    text: str
    is_code: bool = False


def blind(body: str, names: Collection[str], diff: str = "") -> list[TextBlock]:
    """Split a comment into blinded paragraphs and code. `names` are the team's bots' names.

    They include logins, and all are masked in every comment, so that a mask gives nothing away. One
    that also occurs in the diff is left alone, since it is then a word of the code.
    """
    own = {name.removesuffix("[bot]").lower() for name in names} - {"", "cursor"}
    words = [re.escape(name) for name in sorted(own, key=len, reverse=True)]
    words = [word for word in words if not re.search(rf"\b{word}\b", diff, re.IGNORECASE)]
    mentions = _pattern(
        rf"(?<![\w.])@?(?:{'|'.join([*words, _VENDORS])})(?:-[\w-]{{1,40}})?(?:\[bot\])?(?!\w)"
    )
    text = _without_boilerplate(body[:MAX_CHARACTERS].replace("\r\n", "\n"))
    blocks = []
    for block in _split(text):
        if block.is_code:
            blocks.append(block)
            continue
        visible = _HIDDEN.sub(lambda match: match[1] or "", block.text)
        lines = (_plain_line(line, mentions) for line in visible.split("\n"))
        paragraphs = re.split(r"\n{2,}", "\n".join(lines))
        blocks += [TextBlock(each.strip("\n")) for each in paragraphs if each.strip()]
    if len(body) > MAX_CHARACTERS:
        blocks.append(TextBlock("[The rest is cut off.]"))
    return blocks


def _without_boilerplate(text: str) -> str:
    """Drop the folded sections that only one vendor adds, such as a prompt for an agent."""
    kept, start, depth = [], 0, 0
    for tag in _DETAILS.finditer(text):
        closes = tag[0].startswith("</")
        if depth:
            depth, start = depth + (-1 if closes else 1), tag.end()
        elif not closes and _BOILERPLATE.match(text, tag.end()):
            kept.append(text[start : tag.start()])
            depth, start = 1, tag.end()
    return "".join(kept) + ("" if depth else text[start:])


def _split(text: str) -> Iterator[TextBlock]:
    """Separate fenced code from prose."""
    lines: list[str] = []
    fence = ""
    for line in text.split("\n"):
        match = _FENCE.match(line)
        if match and (not fence or line.strip().startswith(fence)):
            yield TextBlock("\n".join(lines), bool(fence))
            lines, fence = [], "" if fence else match[1]
        else:
            lines.append(line)
    yield TextBlock("\n".join(lines), bool(fence))


def _plain_line(line: str, mentions: re.Pattern[str]) -> str:
    parts = _INLINE_CODE.split(_OUTCOME.sub("", line))
    if _LABEL_LINE.search(line.strip()):
        return ""
    prose = [_plain_prose(part) for part in parts[::2]]
    if _FOOTER.search(prose[0]) or (_CREDIT.search(prose[0]) and mentions.search(line)):
        return ""
    parts[::2] = [mentions.sub(MASK, part) for part in prose]
    line = re.sub(r"^(?:#{1,6} |> ?)", "", "".join(parts).strip()).strip()
    if _LABEL_LINE.search(line) or not re.search(r"\w", line.replace(MASK, "")):
        return ""
    return _LABEL_PREFIX.sub("", line)


def _plain_prose(text: str) -> str:
    def unless_branded(match: re.Match[str]) -> str:
        return "" if _BRANDED.search(match[0]) else match[0]

    def label_if_branded(match: re.Match[str]) -> str:
        is_branded = _BRANDED.search(match[2] or match[3] or "")
        return (match[1] or match[4] or "") if is_branded else match[0]

    text = _LINK.sub(label_if_branded, _MEDIA.sub(unless_branded, _TAG.sub("", text)))
    return re.sub(f"[{_EMOJI}]", "", _STYLE_TAGS.sub("", text))
