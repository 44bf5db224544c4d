"""Comparisons and audits through each command, route and page, on many findings.

The benchmarks of all routes and all pages have many votes, but few findings.
"""

from functools import partial

import pytest

from gate.audit.models import Audit
from graft.console.pages import url_of
from tests.benchmarks.test_api import MOST_SECONDS, send
from tests.benchmarks.test_findings import MOST_MEGABYTES, fill, finished_comparison
from tests.support import audits, console
from tests.support.api import Call, Caller, routes, undone
from tests.support.measure import cost_of_call, cost_of_command, scaled
from tests.support.trials import WINDOW

MOST_COMPARISONS = 1.5
"""What reads every finding may take this many times the comparison, and a small page's besides."""
FLAGS = ["--installation", 1, "--since", WINDOW.since, "--until", WINDOW.until]
CHOICES = {"installation": [1], "since": str(WINDOW.since), "until": str(WINDOW.until)}
QUERY = f"?installation=1&since={WINDOW.since}&until={WINDOW.until}"


@pytest.mark.parametrize("findings", [scaled(10_000), scaled(100_000)])
def test_comparisons_and_audits(processes, figures, findings):
    size = f"{fill(findings):,} findings"
    caller, client = Caller("write"), console.client_of("superuser")

    def command(*arguments):
        cost = cost_of_command(*arguments, env=processes.env)
        figures(f"graft {arguments[0]} {arguments[1]}", size, cost, f"under {MOST_MEGABYTES} MB")
        assert cost.megabytes < MOST_MEGABYTES

    def visit(url):
        assert client.get(url).status_code == 200, url

    def route(*arguments, **options):
        call = Call(*arguments, **options)
        cost = cost_of_call(undone()(partial(send, caller, call)), repeat=2)
        return " ".join(routes()[call.route]), cost

    def page(name, url):
        return f"Console: {name}", cost_of_call(partial(visit, url), repeat=2)

    command("audit", "draw", "--name", "autumn", *FLAGS)
    audit = Audit.objects.get()
    audits.grade_all(audit)
    command("audit", "report", "--name", "autumn")
    command("compare", *FLAGS)
    compared = cost_of_call(finished_comparison)
    figures("the comparison, with a graded audit", size, compared)

    reading_all = [
        route("get_comparison", "read", query=CHOICES),
        route("add_saved_comparison", "write", body=CHOICES),
        route("draw_an_audit", "write", body=CHOICES | {"name": "spring"}),
        page("Compare", f"/admin/compare/{QUERY}"),
        page("Comparison as HTML", f"/admin/compare/report.html{QUERY}"),
        page("Save a comparison", f"/admin/compare/save/{QUERY}"),
        page("Findings behind a count", f"/admin/compare/findings/{QUERY}&by=a&outcome=actedOn"),
        page("Findings of one bot alone", f"/admin/compare/findings/{QUERY}&by=a&alone=1"),
        page("Start an audit", f"/admin/gate/audit/draw/{QUERY}"),
    ]
    reading_the_sample = [
        route("get_audit", "read", "autumn"),
        route("get_audit_report", "read", "autumn"),
        page("One audit", url_of(audit)),
        page("Grading", "/admin/grading/"),
    ]
    slow = []
    for costs, seconds in [
        (reading_all, MOST_COMPARISONS * compared.seconds + MOST_SECONDS),
        (reading_the_sample, MOST_SECONDS),
    ]:
        for what, cost in costs:
            figures(what, size, cost, f"under {seconds:.1f} s")
            if cost.seconds >= seconds:
                slow.append(what)
    assert slow == []
