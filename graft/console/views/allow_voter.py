"""Put a voter whose votes were dropped on an allow-list."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from gate.allow_lists import add_to_allow_list
from gate.eligibility import Eligibility, effective_votes
from gate.models import AllowList
from graft.console.fields import NameField, is_id
from graft.console.pages import errors_on, page, posted, record, require
from graft.console.views.gate import back_to_gate
from graft.console.views.scope import ScopeForm
from pilots.lib.database import snapshot
from pilots.lib.ids import parse_id


class AllowVoterForm(forms.Form):
    name = NameField(label="Allow-list", help_text="The name of a list, or a name for a new one.")


def allow_voter(request: HttpRequest) -> HttpResponse:
    require(request, "pilots.view_vote", "gate.change_allowlist")
    choices = ScopeForm(request.GET)
    if not choices.is_valid():
        return back_to_gate(request)
    if not is_id(given := request.GET.get("user", "")):
        raise Http404
    scope, user_id = choices.scope, parse_id(given)
    query = choices.pinned()
    query["user"] = str(user_id)
    back = reverse("admin:gate_votes", query=query)
    with snapshot():
        votes = effective_votes(scope).filter(user_id=user_id, eligibility=Eligibility.NOT_REVIEWER)
        columns = ("card__change__repository__installation", "user_login")
        dropped = list(votes.order_by("voted_at").values_list(*columns))
    if not dropped:
        messages.info(request, "No vote of theirs is dropped for want of an allow-list.")
        return redirect(back)
    team_ids, login = {team for team, _ in dropped}, dropped[-1][1]
    teams = [team for team in scope.teams if team.pk in team_ids]

    form = AllowVoterForm(posted(request), initial={"name": scope.allow_list or scope.pilot})
    if form.is_valid():
        name = form.cleaned_data["name"]
        if not AllowList.objects.filter(name_key=name).exists():
            require(request, "gate.add_allowlist")
        with errors_on(form):
            saved = add_to_allow_list(name, teams, user_id, login, by=request.user.get_username())
            record(request, saved, "Added a voter.")
            messages.success(request, f"Added {login} to the allow-list {saved}.")
            if scope.pilot and saved != scope.allow_list:
                messages.warning(
                    request, "This page uses that list. The pilot will once you edit it to."
                )
            query["allow_list"] = str(saved.pk)
            return redirect(reverse("admin:gate_votes", query=query))
    return page(
        request,
        "form",
        f"Put {login} on an allow-list",
        form=form,
        lead="Their votes will count in these teams, whether or not they were asked to review. "
        "Decide by who they are, not by how they voted.",
        facts={
            "User id": str(user_id),
            "Teams": ", ".join(map(str, teams)),
            "Votes that would count": f"{len(dropped):,}",
        },
        submit="Add to the list",
        back=back,
    )
