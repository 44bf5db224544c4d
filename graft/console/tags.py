"""Template tags and filters."""

from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from django import template
from django.apps import apps
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from graft.console import buttons, charts, github_links, navigation, pages
from pilots.jobs import causes
from pilots.jobs.advice import has_gaps
from pilots.jobs.kinds import job_kinds
from pilots.lib import wording
from pilots.lib.stats import MIN_CELL
from pilots.models import Job
from pilots.models.work import JobState
from pilots.purge.operations import count_name

register = template.Library()

TONES = {
    "good": "OK PASS done matched",
    "bad": "FAIL failed missed",
    "warn": "WARN no_report",
    "wait": "INSUFFICIENT_DATA queued running waiting",
}
_TONE_OF = {state: tone for tone, states in TONES.items() for state in states.split()}

register.filter("counted", wording.counted)
register.filter("url_of", pages.url_of)
register.filter("with_buttons", buttons.with_buttons)
register.filter("ticks", charts.accuracy_ticks)
register.simple_tag(navigation.menu, name="menu")
register.simple_tag(navigation.back_link, name="back_link")


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    sprite = static("console/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag
def badge(tone: str, text: object) -> SafeString:
    """Render a status badge, with an icon so that colour is not the only cue."""
    return format_html('<span class="badge {}">{}{}</span>', tone, icon(tone), text)


@register.simple_tag
def job_badge(job: Job) -> SafeString:
    """A job's state. Only one that did all of its work is green."""
    by_cause: dict[tuple[str, str], tuple[str, str]] = {
        (JobState.FAILED, causes.INCOMPLETE.code): ("warn", "Incomplete"),
        (JobState.WAITING, causes.RATE_LIMIT.code): ("wait", "Rate limited"),
    }
    if job.state == JobState.DONE and job.outcome.startswith("skipped"):
        return badge("idle", "Skipped")
    if has_gaps(job):
        return badge("warn", "Done, with gaps")
    return badge(*by_cause.get((job.state, job.cause), (tone(job.state), job.get_state_display())))


@register.filter
def tone(state: str) -> str:
    return _TONE_OF.get(state, "idle")


@register.filter
def percent(fraction: float | None) -> str:
    return "–" if fraction is None else wording.percent(fraction)


@register.filter
def percent_of(part: int, whole: int) -> str:
    return percent(part / whole if whole else None)


@register.filter
def usd(amount: Decimal) -> str:
    return f"${wording.money(amount)}"


@register.filter
def large_enough(n: int) -> bool:
    return n >= MIN_CELL


@register.filter
def ago(moment: Any) -> str:
    if not moment:
        return "never"
    words = naturaltime(moment)
    roughly = f"{words.partition(',')[0]} ago" if "," in words else words
    return format_html('<time datetime="{0}" title="{0}">{1}</time>', f"{moment:%FT%TZ}", roughly)


@register.filter
def with_code(text: str) -> SafeString:
    """Escape the text, and render backtick spans as <code>. A command becomes its button."""
    parts = enumerate(buttons.without_commands(str(text)).split("`"))
    marked = ((format_html("<code>{}</code>", part) if odd % 2 else part,) for odd, part in parts)
    return format_html_join("", "{}", marked)


@register.filter
def breakable(names: str) -> SafeString:
    """Let repositories' names wrap after a slash, and not inside a word."""
    return format_html_join(SafeString("/<wbr>"), "{}", zip(names.split("/")))


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def count_label(key: str) -> str:
    """Turn a purge's key, such as `api_tokens`, back into its model's name: "API tokens"."""
    found = (
        model._meta.verbose_name_plural for model in apps.get_models() if count_name(model) == key
    )
    return str(capfirst(next(found, words(key))))


@register.filter
def job_title(kind: str) -> str:
    known = job_kinds().get(kind)
    return known.label if known else kind


@register.simple_tag
def pull_request(repository: Any, number: int | None, named: bool = False) -> str:
    if not number:
        return "–"
    text = f"{repository.full_name if named else ''}#{number}"
    url = github_links.pull_request_url(repository, number)
    return format_html('<a href="{}" rel="noreferrer">{}</a>', url, text) if url else text


@register.simple_tag(takes_context=True)
def votes(
    context: Mapping[str, Any], count: int, by: str = "", label: str = "", **narrow: Any
) -> str:
    """Link a count to its votes, except in a saved report, whose rows may have changed."""
    if not (count and context.get("scope_query")):
        return f"{count:,}"
    query = context["scope_query"].copy()
    narrow = {"eligibility": "counted", **narrow, by: label}
    query.update({name: value for name, value in narrow.items() if value})
    return format_html(
        '<a href="{}">{}</a>', reverse("admin:gate_votes", query=query), f"{count:,}"
    )


@register.inclusion_tag("console/charts/interval.html")
def interval(
    value: float | None,
    lower: float,
    upper: float,
    scale: charts.Scale,
    target: float | None = charts.TARGET,
) -> dict[str, Any]:
    if value is None:
        return {}
    marks = {"value": value, "lower": lower, "upper": upper, "target": target}
    return {"at": {name: scale.at(mark) for name, mark in marks.items() if mark is not None}}


@register.inclusion_tag("console/charts/meter.html")
def meter(have: float, need: float, look: str = "") -> dict[str, Any]:
    return {"width": charts.Scale(0, need).at(have) if need else 0, "look": look}
