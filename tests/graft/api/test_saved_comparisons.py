from unittest.mock import ANY

from pilots.models import Finding, Installation
from pilots.purge.operations import begin_purge, finish_purge
from tests.support.api import DAYS, Caller, add_team

OWN = {"installation": [1], **DAYS}


def test_a_saved_comparison_keeps_what_it_said(acme, operator):
    then = operator.get("/compare", **OWN).json()
    text = operator.get("/compare", format="markdown", **OWN).text
    response = operator.post("/saved-comparisons", OWN | {"note": "Keep it"})
    saved = response.json()
    Finding.objects.all().delete()

    assert (response.status_code, response["Location"]) == (201, saved["url"])
    assert text.startswith(f"**{saved['answer']}**")
    details = {"note": "Keep it", "savedBy": "API token test", "savedAt": ANY, "withdrawal": None}
    assert operator.get(saved["url"]).json() == then | {"saved": details}
    assert operator.get(saved["url"], format="markdown").text.startswith(text)
    assert operator.get("/compare", **OWN).json() != then
    assert operator.get("/saved-comparisons", installation=1).json()["items"][0] == saved


def test_it_is_withdrawn_once(acme, operator):
    url = f"/saved-comparisons/{acme.comparison}"
    assert operator.post(f"{url}/withdraw", {"reason": "Too soon"}).status_code == 200
    assert operator.post(f"{url}/withdraw", {"reason": "Again"}).status_code == 422
    assert operator.get(url).json()["saved"]["withdrawal"]["reason"] == "Too soon"


def test_a_shared_one_is_hidden_from_a_tied_token_even_after_a_purge(acme, operator):
    add_team(2)
    url = operator.post("/saved-comparisons", OWN | {"installation": [1, 2]}).json()["url"]
    assert Caller("read", team=1).get(url).status_code == 404
    begin_purge(Installation.objects.by_id(2), "globex", even_if_active=True)
    finish_purge(2)
    assert operator.get(url).json()["teamsPurged"] == 1
    assert Caller("read", team=1).get(url).status_code == 404
