"""The set-up guide's link to register the App."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest


def link(client, **query):
    page = client.get("/admin/setup/", query).text
    return urlsplit(unescape(re.search(r'href="([^"]*/apps/new[^"]*)"', page)[1])), page


def test_each_link_suggests_a_name_of_its_own_that_github_allows(coordinator):
    names = {parse_qs(link(coordinator)[0].query)["name"][0] for _ in range(2)}

    assert len(names) == 2
    assert max(map(len, names)) <= 34


@pytest.mark.parametrize(
    ("typed", "owner"), [("", ""), (" acme-labs ", "/organizations/acme-labs"), ("../x", "")]
)
def test_the_app_can_belong_to_an_organisation(coordinator, typed, owner):
    url, page = link(coordinator, organisation=typed)

    assert url.path == f"{owner}/settings/apps/new"
    assert ("Give the name as it is" in page) == (typed == "../x")
