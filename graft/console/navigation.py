"""The menu, in a coordinator's words. It shows only what the user may open."""

from typing import NamedTuple

from django.apps import apps
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst


class Entry(NamedTuple):
    label: str
    icon: str
    model: str | None
    """Whoever may view this model sees the entry, which leads to its list unless `view` is set."""
    view: str | None = None

    @property
    def url_name(self) -> str:
        return self.view or f"{self.model}_changelist".lower().replace(".", "_")


class Link(NamedTuple):
    label: str
    icon: str
    url: str
    current: bool = False


MENU = {
    "": [
        Entry("Home", "home", None, "index"),
        Entry("Gate", "gate", "gate.Pilot", "gate"),
        Entry("Saved reports", "report", "gate.SavedReport"),
    ],
    "Run the pilot": [
        Entry("Pilots", "flag", "gate.Pilot"),
        Entry("Teams", "people", "pilots.Installation"),
        Entry("Allow-lists", "list", "gate.AllowList"),
        Entry("Incidents", "bolt", "incidents.Incident"),
        Entry("Baselines", "clock", "metrics.ReviewTimeRun"),
        Entry("Replays", "replay", "replay.ReplayRun"),
    ],
    "Behind the scenes": [
        Entry("Jobs", "pulse", "pilots.Job"),
        Entry("Model prices", "tag", "pilots.ModelPrice"),
        Entry("API tokens", "key", "graft.Token"),
        Entry("Users", "person", "auth.User"),
        Entry("All records", "stack", "pilots.Vote", "records"),
    ],
}
GATE_PAGES = ("gate_votes", "gate_coverage", "gate_save")

SHELVES = {
    "Evidence": "pilots.Vote pilots.Card pilots.Display pilots.Reviewer pilots.Change "
    "pilots.PolicyVerdict pilots.Spend",
    "Teams": "pilots.Repository pilots.FormerName pilots.CardSource metrics.WorkingHours "
    "gate.AllowListEntry pilots.PurgeReceipt pilots.UnfinishedPurge",
    "Measurements": "metrics.DailyCounts metrics.ReviewTimePR replay.ReplayResult",
}
OTHER_SHELF = "Operations"


def menu(request: HttpRequest) -> dict[str, list[Link]]:
    current = _current_entry(request)
    sections = {
        heading: [
            Link(entry.label, entry.icon, reverse(f"admin:{entry.url_name}"), entry == current)
            for entry in entries
            if entry.model is None or _may_view(request, apps.get_model(entry.model))
        ]
        for heading, entries in MENU.items()
    }
    return {heading: links for heading, links in sections.items() if links}


def shelves(request: HttpRequest) -> dict[str, list[Link]]:
    """The lists that the menu leaves out, by subject."""
    in_menu = {entry.model for entry in _entries() if not entry.view}
    shelf_of = {label: shelf for shelf, labels in SHELVES.items() for label in labels.split()}
    found: dict[str, list[Link]] = {shelf: [] for shelf in [*SHELVES, OTHER_SHELF]}
    for model in filter(admin.site.is_registered, apps.get_models()):
        options = model._meta
        if options.label not in in_menu and _may_view(request, model):
            url = reverse(f"admin:{options.app_label}_{options.model_name}_changelist")
            link = Link(capfirst(str(options.verbose_name_plural)), "", url)
            found[shelf_of.get(options.label, OTHER_SHELF)].append(link)
    return {shelf: sorted(links) for shelf, links in found.items() if links}


def _entries() -> list[Entry]:
    return [entry for entries in MENU.values() for entry in entries]


def _current_entry(request: HttpRequest) -> Entry | None:
    name = (request.resolver_match and request.resolver_match.url_name) or ""
    if name in GATE_PAGES:
        name = "gate"
    for entry in _entries():
        if name == entry.view or (
            not entry.view and name.startswith(entry.url_name.removesuffix("changelist"))
        ):
            return entry
    return None


def _may_view(request: HttpRequest, model: type[Model]) -> bool:
    return admin.site.get_model_admin(model).has_view_permission(request)
