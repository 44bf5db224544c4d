"""The menu, the "All records" index and back links. They show only what the user may view."""

from typing import NamedTuple

from django.apps import apps
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst


class MenuItem(NamedTuple):
    label: str
    icon: str
    model: str | None
    """The item needs view permission on this model, and links to its list unless `view` is set."""
    view: str | None = None
    permission: str | None = None
    """Needed as well."""

    @property
    def url_name(self) -> str:
        return self.view or f"{self.model}_changelist".lower().replace(".", "_")


class Link(NamedTuple):
    label: str
    icon: str
    url: str
    current: bool = False


RECORDS = MenuItem("All records", "stack", "pilots.Vote", "records")
MENU = {
    "": [
        MenuItem("Home", "home", None, "index"),
        MenuItem("Compare", "compare", "pilots.Finding", "compare"),
        MenuItem("Gate", "gate", "gate.Pilot", "gate"),
        MenuItem("Saved reports", "report", "gate.SavedReport"),
        MenuItem("Saved comparisons", "lock", "gate.SavedComparison"),
    ],
    "Run the pilot": [
        MenuItem("Pilots", "flag", "gate.Pilot"),
        MenuItem("Teams", "people", "pilots.Installation"),
        MenuItem("Allow-lists", "list", "gate.AllowList"),
        MenuItem("Audits", "tray", "gate.Audit"),
        MenuItem("Grading", "tick", None, "grading", "gate.add_grade"),
        MenuItem("Incidents", "bolt", "incidents.Incident"),
        MenuItem("Baselines", "clock", "metrics.ReviewTimeRun"),
        MenuItem("Replays", "replay", "replay.ReplayRun"),
    ],
    "Behind the scenes": [
        MenuItem("Jobs", "pulse", "pilots.Job"),
        MenuItem("Model prices", "tag", "pilots.ModelPrice"),
        MenuItem("API tokens", "key", "graft.Token"),
        MenuItem("Users", "person", "auth.User"),
        RECORDS,
    ],
}
PART_OF = {
    "setup": "index",
    "compare_findings": "compare",
    "compare_save": "compare",
    "grading_finding": "grading",
    "gate_votes": "gate",
    "gate_allow_voter": "gate",
    "gate_coverage": "gate",
    "gate_save": "gate",
}

RECORD_GROUPS = {
    "Pilot data": "pilots.Vote pilots.Card pilots.Display pilots.Reviewer pilots.Change "
    "pilots.Finding pilots.PolicyVerdict pilots.Spend",
    "Teams": "pilots.Repository pilots.FormerName pilots.Bot metrics.WorkingHours "
    "gate.AllowListEntry gate.AllowListChange pilots.PurgeReceipt pilots.UnfinishedPurge "
    "pilots.UnfinishedImport pilots.ExportedDays",
    "Audits": "gate.AuditStratum gate.AuditItem gate.Grade",
    "Access": "admin.LogEntry axes.AccessAttempt",
    "Measurements": "metrics.DailyCounts metrics.ReviewTimePR replay.ReplayResult",
}
OTHER_GROUP = "Operations"


def menu(request: HttpRequest) -> dict[str, list[Link]]:
    current = _current_entry(request)
    sections = {
        heading: [
            Link(entry.label, entry.icon, reverse(f"admin:{entry.url_name}"), entry == current)
            for entry in entries
            if entry.model is None or _may_view(request, apps.get_model(entry.model))
            if entry.permission is None or request.user.has_perm(entry.permission)
        ]
        for heading, entries in MENU.items()
    }
    return {heading: links for heading, links in sections.items() if links}


def record_groups(request: HttpRequest) -> dict[str, list[Link]]:
    """Group the model lists that are not in the menu, for the "All records" page."""
    in_menu = {entry.model for entry in _entries() if not entry.view}
    group_of = {label: group for group, labels in RECORD_GROUPS.items() for label in labels.split()}
    found: dict[str, list[Link]] = {group: [] for group in [*RECORD_GROUPS, OTHER_GROUP]}
    for model in filter(admin.site.is_registered, apps.get_models()):
        label = model._meta.label
        if label not in in_menu and _may_view(request, model):
            found[group_of.get(label, OTHER_GROUP)].append(_list_link(model))
    return {group: sorted(links) for group, links in found.items() if links}


def back_link(request: HttpRequest) -> Link | None:
    """Link to the list that the current page belongs to."""
    name = _url_name(request)
    entry = _current_entry(request)
    if entry is None or entry.view in ("index", "gate", "compare") or name == entry.url_name:
        return None
    if entry == RECORDS and not name.endswith("changelist") and (model := _model_of(name)):
        return _list_link(model)
    return Link(entry.label, "", reverse(f"admin:{entry.url_name}"))


def _list_link(model: type[Model]) -> Link:
    heading = getattr(admin.site.get_model_admin(model), "heading", "")
    label = heading or capfirst(str(model._meta.verbose_name_plural))
    return Link(label, "", reverse(f"admin:{_prefix(model)}changelist"))


def _model_of(url_name: str) -> type[Model] | None:
    return next((model for model in apps.get_models() if url_name.startswith(_prefix(model))), None)


def _prefix(model: type[Model]) -> str:
    return f"{model._meta.app_label}_{model._meta.model_name}_"


def _url_name(request: HttpRequest) -> str:
    return (request.resolver_match and request.resolver_match.url_name) or ""


def _entries() -> list[MenuItem]:
    return [entry for entries in MENU.values() for entry in entries]


def _current_entry(request: HttpRequest) -> MenuItem | None:
    name = _url_name(request)
    name = PART_OF.get(name, name)
    for entry in _entries():
        if name == entry.view or (
            not entry.view and name.startswith(entry.url_name.removesuffix("changelist"))
        ):
            return entry
    return RECORDS if _model_of(name) else None


def _may_view(request: HttpRequest, model: type[Model]) -> bool:
    return admin.site.get_model_admin(model).has_view_permission(request)
