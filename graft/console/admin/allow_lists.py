"""Allow-list pages: paste or upload a list, look up logins, and download it."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Self

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, CHANGE
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify
from pydantic import BaseModel

from gate.allow_lists import (
    allow_list_text,
    lock_allow_list,
    parse_users,
    save_allow_list,
    user_lines,
)
from gate.models import AllowList, Pilot
from gate.scope import reportable_teams
from graft.console.admin.base import OwnPageAdmin
from graft.console.fields import ManyRows, NameField, is_id
from graft.console.pages import attachment, errors_on, page, posted, record, require, url_of
from pilots.allow_file import MAX_BYTES, parse_allow_list
from pilots.github.limits import page_limits
from pilots.lib.errors import InvalidFile, Problem, UsageError
from pilots.lib.files import decode
from pilots.lib.validation import Id
from pilots.lib.wording import counted, listed
from pilots.models import Installation
from pilots.sync.logins import MAX_LOOK_UPS, resolve_logins

SOURCE_NAME = "the list"
MAX_PEOPLE_SHOWN = 200
CHANGES_PER_PAGE = 50
PARTS_DIFFER = (
    "These teams list different people, and saving gives each of them everyone below. "
    "To keep them apart, cancel and edit one team’s part."
)


class ShownList(BaseModel):
    """What the edit form started from. It is posted back, to detect a save by someone else."""

    name: str
    teams: list[Id]
    logins: dict[int, str]
    everywhere: set[int] = set()
    """Those who are in every one of the teams' parts."""

    @classmethod
    def read(cls, allow_list: AllowList, teams: Collection[int]) -> Self:
        entries = allow_list.entries.filter(installation__in=teams).order_by("pk")
        rows = list(entries.values_list("user_id", "login"))
        parts = Counter(user for user, _ in rows)
        return cls(
            name=allow_list.name,
            teams=sorted(teams),
            logins=dict(rows),
            everywhere={user for user in parts if parts[user] == len(teams)},
        )


class AllowListForm(forms.ModelForm):  # type: ignore[type-arg]
    name = NameField()
    teams = ManyRows(
        Installation.objects.all(),
        (Pilot, "teams"),
        help_text="The people below replace these teams’ part of the list. Other parts stay.",
    )
    people = forms.CharField(
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 10, "class": "code", "spellcheck": "false"}),
        help_text="One to a line, as login:id or a user id. Text after # is a comment. "
        "If you have only logins, “Look up logins” adds their ids.",
    )
    file = forms.FileField(
        label="Or upload a file", required=False, help_text="It takes the place of the text above."
    )

    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = AllowList
        fields = ["name"]

    def clean_shown(self) -> ShownList | None:
        text = self.cleaned_data["shown"]
        try:
            return ShownList.model_validate_json(text) if text else None
        except ValueError:
            raise forms.ValidationError("Open the list again.") from None

    def clean(self) -> None:
        super().clean()
        with errors_on(self, "teams"):
            reportable_teams([team.pk for team in self.cleaned_data.get("teams", ())])
        if upload := self.cleaned_data.get("file"):
            with errors_on(self, "file"):
                if upload.size > MAX_BYTES:
                    raise UsageError(f"the file is over the limit of {MAX_BYTES // 1024:,} KiB")
                self._set_people(decode(upload.read(), "the file"))

    def look_up(self) -> int:
        text, teams = self.cleaned_data["people"], self.cleaned_data["teams"]
        if len(_lines_without_id(text)) > MAX_LOOK_UPS:
            raise UsageError(f"look up at most {MAX_LOOK_UPS} logins at a time")
        team = Installation.objects.live().filter(pk__in=teams).first() or teams[0]
        limits = replace(page_limits(), max_requests=2 * MAX_LOOK_UPS)
        resolved = resolve_logins(text, SOURCE_NAME, team.pk, limits)
        self._set_people(resolved.text)
        return resolved.looked_up

    @transaction.atomic
    def store(self, by: str) -> AllowList:
        text = self.cleaned_data["people"]
        if lines := _lines_without_id(text):
            advice = "a login needs its user id; choose “Look up logins”"
            raise InvalidFile(SOURCE_NAME, [Problem(line, advice) for line in lines])
        users = parse_users(text, SOURCE_NAME)
        if self.instance.pk:
            self._require_unchanged(lock_allow_list(self.instance.pk), users)
            self.instance.save()
        return save_allow_list(self.instance.name, self.cleaned_data["teams"], users, by=by)

    def _require_unchanged(self, stored: AllowList, users: dict[int, str]) -> None:
        """If this save would undo another, merge that into the form and ask to save again."""
        if (shown := self.cleaned_data["shown"]) is None:
            return
        if self.instance.name == shown.name:
            self.instance.name = stored.name
        teams = {*shown.teams, *(team.pk for team in self.cleaned_data["teams"])}
        now = ShownList.read(stored, teams)
        added = user_lines(now.logins, without={*shown.logins, *users})
        left_a_part = shown.everywhere - ShownList.read(stored, shown.teams).everywhere
        gone = (shown.logins.keys() - now.logins.keys() | left_a_part) & users.keys()
        if not (added or gone):
            return
        self._set_people("\n".join([*user_lines(users, without=gone), *added, ""]))
        self.data["shown"] = now.model_copy(update={"name": shown.name}).model_dump_json()  # type: ignore[index]
        removed = user_lines({user: users[user] for user in sorted(gone)})
        raise UsageError(
            "not saved yet: the stored list differs from the one that you started from. "
            f"Added: {listed(added) or 'nobody'}. Removed: {listed(removed) or 'nobody'}. "
            "The text now has those changes and yours. Check it, and save again"
        )

    def _set_people(self, text: str) -> None:
        """Put the text in the form's textarea too, since errors refer to its line numbers."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["people"] = self.cleaned_data["people"] = text


def _lines_without_id(text: str) -> list[int]:
    return [entry.line for entry in parse_allow_list(text, SOURCE_NAME) if entry.user_id is None]


@admin.register(AllowList)
class AllowListAdmin(OwnPageAdmin):
    about = "People whose votes count even on pull requests where they are not a verified reviewer."
    when_empty = "No allow-list yet. Without one, only verified reviewers’ votes count."
    list_display = ["name", "people", "used_by"]
    search_fields = ["name", "name_key"]
    ordering = ["name"]
    object_history_template = "console/allow_list_history.html"

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"<object_id>/edit/": self.edit, "<object_id>/download/": self.download}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("gate.add_allowlist")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("gate.delete_allowlist")

    def get_queryset(self, request: HttpRequest) -> QuerySet[AllowList]:
        rows: QuerySet[AllowList] = super().get_queryset(request).prefetch_related("pilots")
        return rows.annotate(people=Count("entries__user_id", distinct=True))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would list every entry and require permission to delete them, which nobody has.
        [allow_list] = objs
        users = [f"the pilot {pilot}" for pilot in allow_list.pilots.all()]
        return [], {}, set(), users

    def people(self, allow_list: Any) -> str:
        return f"{allow_list.people:,}"

    def used_by(self, allow_list: AllowList) -> str:
        return listed([pilot.name for pilot in allow_list.pilots.all()]) or "No pilot"

    def show(self, request: HttpRequest, row: AllowList) -> HttpResponse:
        teams = _teams_of(row).annotate(people=Count("allow_list_entries")).order_by("account")
        people = row.entries.values("login", "user_id").distinct().order_by("login", "user_id")
        context = {"allow_list": row, "teams": teams, "people": people[:MAX_PEOPLE_SHOWN]}
        return page(request, "allow_list", row.name, **context)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        require(request, "gate.add_allowlist")
        form = AllowListForm(posted(request), request.FILES or None)
        return self._form_page(request, form, "Add an allow-list", self.url("changelist"))

    def edit(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "gate.change_allowlist")
        allow_list = self.row(request, object_id)
        teams = _chosen_teams(request, allow_list)
        initial = {"teams": teams, "people": allow_list_text(allow_list, teams)}
        initial["shown"] = ShownList.read(allow_list, [team.pk for team in teams]).model_dump_json()
        form = AllowListForm(
            posted(request), request.FILES or None, instance=allow_list, initial=initial
        )
        lead = "" if _parts_agree(allow_list, teams) else PARTS_DIFFER
        return self._form_page(request, form, f"Edit {allow_list}", url_of(allow_list), lead)

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        changes = self.row(request, object_id).changes.select_related("installation")
        listing = Paginator(changes, CHANGES_PER_PAGE).get_page(request.GET.get("page"))
        return super().history_view(request, object_id, {"listing": listing})

    def download(self, request: HttpRequest, object_id: str) -> HttpResponse:
        allow_list = self.row(request, object_id)
        text = allow_list_text(allow_list, _chosen_teams(request, allow_list))
        return attachment(f"{slugify(allow_list.name) or 'allow-list'}.txt", text)

    def _form_page(
        self, request: HttpRequest, form: AllowListForm, title: str, back: str, lead: str = ""
    ) -> HttpResponse:
        if form.is_valid():
            with errors_on(form, "people"):
                if "look_up" in request.POST:
                    found = counted(form.look_up(), "login")
                    then = "Check the list, then save it."
                    if _lines_without_id(form.data["people"]):
                        then = "GitHub is slow, so look up the rest again."
                    messages.success(request, f"Looked up {found}. {then}")
                else:
                    return self._save(request, form)
        buttons = {"submit": "Save", "other": {"look_up": "Look up logins"}, "back": back}
        return page(request, "form", title, form=form, lead=lead, **buttons)

    def _save(self, request: HttpRequest, form: AllowListForm) -> HttpResponse:
        action = CHANGE if form.instance.pk else ADDITION
        saved = form.store(by=request.user.get_username())
        teams = counted(len(form.cleaned_data["teams"]), "team")
        record(request, saved, f"Set the people of {teams}.", action)
        messages.success(request, "The allow-list is saved.")
        return redirect(url_of(saved))


def _teams_of(allow_list: AllowList) -> QuerySet[Installation]:
    return Installation.objects.filter(allow_list_entries__allow_list=allow_list).distinct()


def _parts_agree(allow_list: AllowList, teams: list[Installation]) -> bool:
    listings = allow_list.entries.filter(installation__in=teams).values("user_id")
    return not listings.annotate(teams=Count("pk")).filter(teams__lt=len(teams)).exists()


def _chosen_teams(request: HttpRequest, allow_list: AllowList) -> list[Installation]:
    teams, only = _teams_of(allow_list), request.GET.get("team")
    return list(teams.filter(pk=int(only)) if only and is_id(only) else teams)
