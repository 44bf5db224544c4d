"""One gate report, fetched through the command, the API and the page."""

import html
import re
from typing import NamedTuple

from django.utils.html import strip_tags

from tests.support import console, pilot
from tests.support.api import Caller, undone

USUAL = {"installation": [1, 2], "since": pilot.SINCE, "until": pilot.UNTIL}


class Fetched(NamedTuple):
    json: dict
    markdown: str
    page: str

    def says(self, text):
        found = {text in " ".join(each.split()) for each in (self.markdown, self.page)}
        assert len(found) == 1, f"only one of the Markdown and the page says {text!r}"
        return found.pop()

    @property
    def score(self):
        return self.json["verdict"], self.json["accuracy"]["up"], self.json["accuracy"]["down"]


def fetch_everywhere(graft, **query):
    """Check that the three agree. With no `pilot`, the usual teams and window fill in the query."""
    query = query if "pilot" in query else USUAL | query
    flags = [
        f"--{key}={value}"
        for key, values in query.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    report = graft("graft_gate_report", *flags, "--json").json()
    assert Caller("read").get("/gate/report", **query).json() == report
    with undone():  # so that the next call can make the same user
        page = console.client_of("viewer").get("/admin/gate/", query).text
    assert re.search('class="word">.*?<strong>(.*?)<', page)[1] == report["verdict"].replace(
        "_", " "
    )
    markdown = graft("graft_gate_report", *flags).out
    return Fetched(report, markdown, html.unescape(strip_tags(page)))
