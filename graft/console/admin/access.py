"""Users, failed logins and the admin log. Superusers only."""

from typing import Any

from axes.models import AccessAttempt
from django import forms
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from graft.console.admin.base import ForSuperusers, ReadOnlyAdmin
from graft.console.groups import DESCRIPTIONS
from pilots.lib.names import fold

admin.site.unregister([User, Group])


class RolesField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Group) -> str:
        return f"{obj.name}: {DESCRIPTIONS[obj.name]}" if obj.name in DESCRIPTIONS else obj.name


class UnusedUsername(forms.BaseForm):
    """Refuse case-only duplicates. Django checks only new users, and on SQLite only ASCII."""

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        others = User.objects.exclude(username=self.initial.get("username"))
        taken = map(fold, others.values_list("username", flat=True))
        if "username" in self.changed_data and fold(name) in taken:
            raise forms.ValidationError("A user with that username already exists.")
        return name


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
        return False  # Deleting a user would cascade to their history entries.

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_form(self, *args: Any, **options: Any) -> Any:
        return type("UserForm", (UnusedUsername, super().get_form(*args, **options)), {})

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Stop superusers from demoting or deactivating themselves, so one always remains."""
        return ["is_superuser", "is_active"] if obj == request.user else []

    def formfield_for_dbfield(self, db_field: Any, request: Any, **options: Any) -> Any:
        if db_field.name == "groups":
            return RolesField(Group.objects.order_by("-name"), label="Role", required=False)
        return super().formfield_for_dbfield(db_field, request, **options)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True  # Every user is a console user, and the admin requires staff.
        super().save_model(request, obj, form, change)

    @admin.display(description="name")
    def get_full_name(self, user: User) -> str:
        return user.get_full_name()

    def role(self, user: User) -> str:
        if not user.is_active:
            return "Inactive"
        roles = ["Superuser"] if user.is_superuser else [group.name for group in user.groups.all()]
        return ", ".join(roles) or "None"


@admin.register(AccessAttempt)
class FailedLoginAdmin(ForSuperusers, ReadOnlyAdmin):
    heading = "Failed logins"
    about = "Deleting a row lifts its lock-out."
    when_empty = "No recent failed logins."
    list_display = fields = ("username", "ip_address", "failures_since_start", "attempt_time")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser


@admin.register(LogEntry)
class HistoryAdmin(ForSuperusers, ReadOnlyAdmin):
    heading = "History"
    about = "What people changed in the console."
    when_empty = "Nobody has changed anything yet."
    list_display = fields = ("action_time", "user", "changed", "what")
    list_select_related = ["user"]
    list_display_links = None

    def changed(self, entry: LogEntry) -> str:
        return str(entry.object_repr)

    def what(self, entry: LogEntry) -> str:
        return "Deleted." if entry.is_deletion() else entry.get_change_message()
