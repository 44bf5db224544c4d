"""API tokens: create, show once, and revoke. Superusers only."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from graft.console import tags
from graft.console.admin.base import ForSuperusers, ListButton, OwnPageAdmin
from graft.console.fields import NameField, OneRow
from graft.console.pages import errors_on, page, posted, record, url_of
from graft.models import Token, TokenScope
from graft.tokens import create_token, revoke_tokens
from pilots.models import Installation

ALREADY_MADE = (
    "That form has made this token already, and it cannot be shown again. "
    "If you did not copy it, revoke it and add another."
)


class TokenForm(forms.Form):
    name = NameField(help_text="Who or what will use it.")
    scope = forms.TypedChoiceField(label="It may", choices=TokenScope.choices, coerce=TokenScope)
    team = OneRow(
        Installation.objects.all(),
        (Token, "installation"),
        required=False,
        help_text="The only team that it can see. Empty means every team.",
    )
    bot = NameField(
        required=False,
        empty_value=None,
        help_text="For a token that sends events: the bot's name. Empty means the team's only bot.",
    )

    form_key = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)


@admin.register(Token)
class TokenAdmin(ForSuperusers, OwnPageAdmin):
    about = "For tools that read reports over REST, and for a bot that reports its own cards."
    when_empty = "No token yet."
    list_display = ["name", "prefix", "scope", "team", "bot", "state", "last_used_at"]
    list_select_related = ["installation", "bot"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"<object_id>/revoke/": self.revoke}

    def tools(self, request: HttpRequest) -> list[ListButton]:
        return [ListButton("API docs", reverse("api:openapi-view"))]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def team(self, token: Token) -> str:
        return str(token.installation or "Every team")

    def state(self, token: Token) -> str:
        return tags.badge("idle", "Revoked") if token.revoked_at else tags.badge("good", "In force")

    def show(self, request: HttpRequest, row: Token, secret: str = "") -> HttpResponse:
        return page(request, "token", row.name, token=row, secret=secret, state=self.state(row))

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = TokenForm(posted(request))
        if form.is_valid():
            with errors_on(form):
                return self._create(request, form)
        context = {"form": form, "submit": "Make token", "back": self.url("changelist")}
        return page(request, "token_form", "Add an API token", **context)

    def _create(self, request: HttpRequest, form: TokenForm) -> HttpResponse:
        try:
            with transaction.atomic():
                token, secret = create_token(**form.cleaned_data)
        except IntegrityError:
            key = form.cleaned_data["form_key"]
            if not (made := key and Token.objects.filter(form_key=key).first()):
                raise
            messages.warning(request, ALREADY_MADE)
            return redirect(url_of(made))
        record(request, token, "Made the token.", ADDITION)
        # No redirect: the secret would have to be stored to survive one.
        return self.show(request, token, secret)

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
