import re

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User

from gate.models import AllowList, Pilot, SavedReport
from graft.console.pages import url_of
from graft.models import Token
from graft.tokens import recognise_token
from incidents.models import Incident
from pilots import models
from pilots.lib.window import Window
from tests.support import console, pilot

WINDOW = Window(pilot.SINCE, pilot.UNTIL)
TEAM = "/admin/pilots/installation/1"


@pytest.fixture
def furnished(db):
    pilot.load_pilot(4, 1)
    console.furnish(WINDOW)


def stored():
    models = [model for model in apps.get_models() if model._meta.app_label != "sessions"]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def coordinators_changes():
    edits = {
        Pilot: "change delete",
        AllowList: "edit delete",
        Incident: "edit remove",
        models.ModelPrice: "change delete",
    }
    return [
        f"/admin/gate/save/?pilot={console.PILOT}",
        "/admin/metrics/reviewtimerun/add/",
        "/admin/pilots/installation/find/",
        "/admin/pilots/installation/enrol/",
        *(f"{TEAM}/{page}/" for page in ("start", "bot", "hours")),
        *(f"/admin/{model._meta.app_label}/{model._meta.model_name}/add/" for model in edits),
        *(url_of(model.objects.get(), view) for model in edits for view in edits[model].split()),
    ]


def superusers_pages():
    lists = "auth/user graft/token django_q/schedule axes/accessattempt admin/logentry"
    return [
        f"{TEAM}/delete/",
        *(f"/admin/{path}/" for path in lists.split()),
        "/admin/auth/user/add/",
        "/admin/graft/token/add/",
        url_of(Token.objects.get(), "revoke"),
        url_of(User.objects.first()),
        f"/admin/auth/user/{User.objects.first().pk}/password/",
    ]


def test_a_viewer_is_refused_each_change(viewer, furnished):
    before = stored()
    for url in coordinators_changes() + superusers_pages():
        sent = {"post": "yes", "clear": "", "kind": "rollup", "installation": 1}
        assert viewer.post(url, sent).status_code == 403, url
    assert stored() == before


def test_a_viewer_is_offered_nothing_that_is_refused(viewer, furnished):
    pages = ["/admin/", "/admin/setup/", "/admin/records/", f"{TEAM}/change/"]
    pages += ["/admin/gate/", url_of(AllowList.objects.get()), url_of(Incident.objects.get())]
    texts = [viewer.get(url, follow=True).text for url in pages]
    links = set(re.findall(r'<a [^>]*href="(/admin/[^"?]*)', "".join(texts)))

    assert len(links) > 30
    assert [url for url in links if viewer.get(url).status_code not in (200, 302)] == []


def test_no_permission_opens_a_superusers_page(coordinator, furnished):
    User.objects.get(username="coordinator").user_permissions.set(Permission.objects.all())
    for url in superusers_pages():
        assert coordinator.get(url).status_code == coordinator.post(url).status_code == 403, url


def test_without_a_role_no_data_shows(client, furnished):
    nobody = console.client_of("nobody")
    pages = console.lists() | console.reports(WINDOW) | console.other_pages(WINDOW)
    for name, url in pages.items():
        assert client.get(url).url.startswith("/admin/login/"), name
        if name not in ("Home", "All records", "Own password"):
            assert nobody.get(url).status_code == 403, name
    assert "You have no role yet" in nobody.get("/admin/").text


def test_a_get_changes_nothing(superuser, furnished):
    before = stored()
    for url in coordinators_changes() + superusers_pages():
        asked = f"{url}{'&' if '?' in url else '?'}post=yes&clear=1&kind=rollup&confirm=acme"
        superuser.get(asked)
    assert stored() == before


def test_not_even_a_superuser_edits_evidence_or_a_saved_report(superuser, furnished):
    evidence = "Vote Reviewer Card Display Spend Change PolicyVerdict Repository"
    for model in [SavedReport, *(getattr(models, name) for name in evidence.split())]:
        row = model.objects.first()
        add = url_of(row).replace(f"{row.pk}/change", "add")
        for url in (add, url_of(row), url_of(row, "delete")):
            assert superuser.post(url, {"post": "yes"}).status_code == 403, url


def test_repeated_failed_logins_lock_out_until_a_superuser_lifts_it(client, superuser):
    console.user("viewer")

    def log_in(password):
        return client.post("/admin/login/", {"username": "viewer", "password": password})

    assert [log_in("wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert "Too many failed logins" in log_in(console.PASSWORD).text

    attempt = apps.get_model("axes.AccessAttempt").objects.get()
    superuser.post(url_of(attempt, "delete"), {"post": "yes"})
    assert log_in(console.PASSWORD).status_code == 302


def test_a_new_user_can_log_in_with_their_role(client, superuser):
    role = apps.get_model("auth.Group").objects.get(name="Coordinators")
    passwords = dict.fromkeys(["password1", "password2"], console.PASSWORD)
    superuser.post("/admin/auth/user/add/", {"username": "ann", "groups": role.pk, **passwords})

    client.post("/admin/login/", {"username": "ann", "password": console.PASSWORD})
    assert client.get("/admin/gate/pilot/add/").status_code == 200


def test_a_superuser_cannot_shut_themselves_out(superuser):
    me = User.objects.get()
    assert superuser.post(url_of(me), {"username": "renamed"}).status_code == 302
    assert User.objects.filter(username="renamed", is_superuser=True, is_active=True).exists()


def test_a_token_is_shown_once_and_can_be_revoked(superuser):
    shown = superuser.post("/admin/graft/token/add/", {"name": "dashboard", "scope": "read"}).text
    secret = re.search('class="secret">(.+)<', shown)[1]
    token = recognise_token(secret)
    assert secret not in superuser.get(url_of(token)).text

    superuser.post(url_of(token, "revoke"))
    assert recognise_token(secret) is None
    assert LogEntry.objects.count() == 2


def test_an_ingest_token_needs_a_team(superuser):
    response = superuser.post("/admin/graft/token/add/", {"name": "bot", "scope": "ingest"})
    assert "must be tied to one installation" in response.text


def test_the_deployment_check_is_clean_with_https(processes):
    flags = ["--deploy", "--fail-level", "WARNING"]
    done = processes.run("check", *flags, GRAFT_PUBLIC_URL="https://graft.example")
    assert (done.returncode, done.stderr) == (0, "")
