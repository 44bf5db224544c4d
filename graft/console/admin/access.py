"""Who may use the console and the API. These pages are for superusers."""

from collections.abc import Callable
from typing import Any

from axes.models import AccessAttempt
from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from graft.console import tags
from graft.console.admin.base import ForSuperusers, OwnPageAdmin, ReadOnlyAdmin
from graft.console.fields import NameField, OneRow
from graft.console.groups import DESCRIPTIONS
from graft.console.pages import errors_on, page, posted, record, url_of
from graft.models import Token, TokenScope
from graft.tokens import create_token, revoke_tokens
from pilots.models import Installation

admin.site.unregister([User, Group])


class RolesField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Group) -> str:
        return f"{obj.name}: {DESCRIPTIONS[obj.name]}" if obj.name in DESCRIPTIONS else obj.name


@admin.register(User)
class UserAdmin(ForSuperusers, auth_admin.UserAdmin):  # type: ignore[type-arg]
    about = "To end someone’s access, untick “Active”. Their name stays in the history."
    list_display = ["username", "get_full_name", "role", "last_login"]
    list_filter = ()
    filter_horizontal = ()
    add_form_template = None
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2", "groups"]}),)
    fieldsets = (
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["groups", "is_superuser", "is_active"]}),
    )

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # It would take their entries in the history with it.

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Nobody shuts themselves out, so there is always a superuser."""
        return ["is_superuser", "is_active"] if obj == request.user else []

    def formfield_for_dbfield(self, db_field: Any, request: Any, **options: Any) -> Any:
        if db_field.name == "groups":
            return RolesField(Group.objects.order_by("-name"), label="Role", required=False)
        return super().formfield_for_dbfield(db_field, request, **options)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True  # The console is all there is to log in to.
        super().save_model(request, obj, form, change)

    @admin.display(description="name")
    def get_full_name(self, user: User) -> str:
        return user.get_full_name()

    def role(self, user: User) -> str:
        if not user.is_active:
            return "Inactive"
        roles = ["Superuser"] if user.is_superuser else [group.name for group in user.groups.all()]
        return ", ".join(roles) or "None"


class TokenForm(forms.Form):
    name = NameField(help_text="Who or what will use it.")
    scope = forms.TypedChoiceField(label="It may", choices=TokenScope.choices, coerce=TokenScope)
    team = OneRow(
        Installation.objects.all(),
        (Token, "installation"),
        required=False,
        help_text="The only team that it can see. Empty means every team.",
    )


@admin.register(Token)
class TokenAdmin(ForSuperusers, OwnPageAdmin):
    about = "For tools that read reports over REST, and for a bot that reports its own cards."
    when_empty = "No token yet."
    list_display = ["name", "prefix", "scope", "team", "standing", "last_used_at"]
    list_select_related = ["installation"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"<object_id>/revoke/": self.revoke}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def team(self, token: Token) -> str:
        return str(token.installation or "Every team")

    @admin.display(description="state")
    def standing(self, token: Token) -> str:
        return tags.badge("idle", "Revoked") if token.revoked_at else tags.badge("good", "In force")

    def show(self, request: HttpRequest, row: Token, secret: str = "") -> HttpResponse:
        return page(request, "token", row.name, token=row, secret=secret, state=self.standing(row))

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = TokenForm(posted(request))
        if form.is_valid():
            with errors_on(form):
                token, secret = create_token(**form.cleaned_data)
                record(request, token, "Made the token.", ADDITION)
                # No redirect: the secret would have to be stored to survive one.
                return self.show(request, token, secret)
        back = self.url("changelist")
        return page(request, "form", "Add an API token", form=form, submit="Make token", back=back)

    def revoke(self, request: HttpRequest, object_id: str) -> HttpResponse:
        token = self.row(request, object_id)
        if request.method == "POST":
            if revoke_tokens(Token.objects.filter(pk=token.pk)):
                record(request, token, "Revoked the token.")
            messages.success(request, "The token is revoked.")
            return redirect(url_of(token))
        lead = "Whatever uses it stops working at once. This cannot be undone."
        context = {"lead": lead, "submit": "Revoke", "danger": True, "back": url_of(token)}
        return page(request, "form", f"Revoke {token}", **context)


@admin.register(AccessAttempt)
class FailedLoginAdmin(ForSuperusers, ReadOnlyAdmin):
    heading = "Failed logins"
    about = "Deleting a row lifts its lock-out."
    when_empty = "Nobody has failed to log in lately."
    list_display = fields = ("username", "ip_address", "failures_since_start", "attempt_time")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser


@admin.register(LogEntry)
class HistoryAdmin(ForSuperusers, ReadOnlyAdmin):
    heading = "History"
    about = "What people changed in the console."
    when_empty = "Nobody has changed anything yet."
    list_display = fields = ("action_time", "user", "object_repr", "what")
    list_select_related = ["user"]
    list_display_links = None

    def what(self, entry: LogEntry) -> str:
        return "Deleted." if entry.is_deletion() else entry.get_change_message()
