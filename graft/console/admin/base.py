"""Base classes and filters for the ModelAdmins."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from graft.console.fields import is_id
from graft.console.optimistic_lock import StaleCheck
from graft.console.pages import RowGone
from pilots.models import Installation

MAX_TEAMS_IN_A_FILTER = 50


class ListButton(NamedTuple):
    """A button above a list."""

    label: str
    url: str
    post: bool = False


class ConsoleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    heading = ""
    about = ""
    when_empty = "Nothing is stored yet."
    add_label = ""

    actions: Any = None
    list_per_page = 50
    list_max_show_all = 0
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        """Extra views by path, each named after its function. Each must check permissions."""
        return {}

    def tools(self, request: HttpRequest) -> list[ListButton]:
        return []

    def get_urls(self) -> list[URLPattern]:
        ours = [
            path(route, self.admin_site.admin_view(view), name=self._url_name(view.__name__))
            for route, view in self.routes().items()
        ]
        return [*ours, *super().get_urls()]

    def url(self, view: str, **options: Any) -> str:
        return reverse(f"admin:{self._url_name(view)}", **options)

    def _url_name(self, view: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{view}"

    def row(self, request: HttpRequest, object_id: str) -> Any:
        """Get the object for a URL, or raise PermissionDenied or RowGone."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (found := self.get_object(request, object_id)) is None:
            raise RowGone(
                f"that {self.opts.verbose_name} is no longer there", self.url("changelist")
            )
        return found

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = self.heading or capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title, "tools": self.tools(request)})

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **options: Any) -> Any:
        form = super().get_form(request, obj, *args, **options)
        return type(form.__name__, (StaleCheck, form), {}) if obj else form

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **options: Any
    ) -> HttpResponse:
        context["adminform"].form.label_suffix = ""
        if context["original"]:
            context |= {"title": str(context["original"]), "subtitle": None}
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, *args, **options)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        # Cap the length, since each word adds an SQL condition. PostgreSQL rejects NUL.
        return super().get_search_results(request, queryset, search_term[:200].replace("\0", ""))


class ReadOnlyAdmin(ConsoleAdmin):
    """Disables Django's add, change and delete forms, even for superusers."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OwnPageAdmin(ReadOnlyAdmin):
    """Replaces the change form with `show`. Rows change only through the views in `routes`."""

    def show(self, request: HttpRequest, row: Any) -> HttpResponse:
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if request.method == "POST":
            raise PermissionDenied
        return self.show(request, self.row(request, object_id))


class ForSuperusers(ConsoleAdmin):
    """Requires a superuser, not a permission: editing users or tokens grants everything else."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser and super().has_delete_permission(request, obj)


def by_team(lookup: str) -> type[admin.SimpleListFilter]:
    """Build a list filter by team. `lookup` is the ORM path to the installation."""

    class TeamFilter(admin.SimpleListFilter):
        title = parameter_name = "team"

        def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[Any, str]]:
            teams = Installation.objects.enrolled_or_leaving()[:MAX_TEAMS_IN_A_FILTER]
            return [(team.pk, team.account) for team in teams]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if (team := self.value()) is None:
                return queryset
            return queryset.filter(**{lookup: team}) if is_id(team) else queryset.none()

    return TeamFilter


def is_autocomplete(request: HttpRequest) -> bool:
    return bool(request.resolver_match and request.resolver_match.url_name == "autocomplete")
