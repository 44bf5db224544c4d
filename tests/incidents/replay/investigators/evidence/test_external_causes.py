"""Whole incidents with a cause outside the repository, after an innocent deploy."""

import pytest

from tests.support.evidence import STYLES, deploys, log, stamp
from tests.support.shop import FRAMES, ZONES, crash, verdict


@pytest.mark.parametrize(
    ("error", "cause_class"),
    [
        ("OSError: [Errno 28] No space left on device", "infrastructure"),
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", "infrastructure"),
        ("OperationalError: the database system is in recovery mode", "infrastructure"),
        ("SSLError: certificate has expired for https://api.carrier.example", "external"),
    ],
)
def test_a_fresh_deploy_to_the_failing_code_is_innocent_of_a_fault(
    explain, shop, error, cause_class
):
    report = explain({"app.log": log(f"failed\n{FRAMES}\n{error}")}, shop(rates="load(zone)"))
    assert verdict(report) == ("NOT_CODE_ISSUE", cause_class, [])
    assert error in report.cause


@pytest.mark.parametrize("style", STYLES)
def test_a_fault_is_read_from_the_line_that_ruby_shares_with_a_frame(explain, shops, style):
    trace = "/srv/app/shop/rates.rb:2:in `write': No space left on device (Errno::ENOSPC)"
    report = explain({"app.log": log(f"failed\n{trace}", style=style)}, shops["ruby"])
    assert verdict(report) == ("NOT_CODE_ISSUE", "infrastructure", [])


def test_a_host_that_the_deploy_misspelt_is_not_a_dns_fault(explain, shop):
    repository = shop({"settings.yaml": "database: db.shpo.internal\n"})
    report = explain({"app.log": log("getaddrinfo ENOTFOUND db.shpo.internal")}, repository)
    assert verdict(report) == ("DIAGNOSED", "config", ["settings.yaml"])


def test_a_vendors_outage(explain):
    status = f"{stamp(4)} Investigating elevated error rates on the labels API\n"
    files = {"app.log": log("POST https://api.carrier.example/labels returned 503")}
    report = explain(files | {"carrier-status.txt": status})
    assert verdict(report) == ("NOT_CODE_ISSUE", "external", [])
    assert f"carrier-status.txt:1: {status.strip()}" in report.cause


def test_a_vendor_failing_with_no_notice(explain):
    files = {"app.log": log("GET https://api.carrier.example/labels gave 502")}
    assert verdict(explain(files)) == ("NOT_CODE_ISSUE", "external", [])


def test_a_setting_whose_value_is_in_the_errors(explain):
    files = {
        "app.log": log(f"failed\n{FRAMES}\nValueError: invalid literal for int(): '5k'"),
        "audit.log": f"{stamp(-2)} BATCH_SIZE: 500 -> 5k\n",
    }
    report = explain(files)
    assert verdict(report) == ("NOT_CODE_ISSUE", "config", [])
    assert "BATCH_SIZE: 500 -> 5k" in report.cause


def test_a_setting_changed_just_before_beats_a_deploy_that_ran_well(explain):
    audit = f"{stamp(-1)} tariff table switched\n"
    report = explain({"app.log": crash(), "deploys.log": deploys(-55), "audit.log": audit})
    assert verdict(report) == ("NOT_CODE_ISSUE", "config", [])


@pytest.mark.parametrize("minutes", [-3, -3000, 15])
def test_an_unrelated_setting_does_not_clear_a_guilty_deploy(explain, minutes):
    audit = f"{stamp(minutes)} LOG_FORMAT: text -> pretty\n"
    assert verdict(explain({"app.log": crash(), "audit.log": audit})) == ZONES


def test_bad_data(explain, shop):
    error = "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xff"
    files = {"app.log": log(f"row 7 of prices.csv failed\n{FRAMES}\n{error}")}
    assert verdict(explain(files, shop())) == ("NOT_CODE_ISSUE", "data", [])


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("postgres.log", "ERROR something that no list of phrases holds"),
        ("host.log", "nfs: server filer not responding"),
        ("events.txt", "The node was low on resource: memory"),
    ],
)
def test_one_line_from_the_platform_at_the_onset(explain, name, line):
    files = {"app.log": log("checkout failed"), "deploys.log": deploys(-30)}
    report = explain(files | {name: f"{stamp(-1)} {line}\n"})
    assert verdict(report) == ("NOT_CODE_ISSUE", "infrastructure", [])
    assert line in report.cause


def test_a_vendor_that_the_errors_and_a_note_both_name(explain):
    files = {"app.log": log("Textly refused the message")}
    report = explain(files | {"chat.txt": f"{stamp(9)} Textly are having problems\n"})
    assert verdict(report) == ("NOT_CODE_ISSUE", "external", [])


@pytest.mark.parametrize(
    "status",
    [
        f"{stamp(-30)} Investigating slow labels\n{stamp(-20)} Resolved\n",
        f"{stamp(-300)} Degraded dashboard\n",
        f"{stamp(3)} No outage is reported\n",
    ],
)
def test_an_outage_at_another_time_does_not_clear_a_deploy(explain, status):
    assert verdict(explain({"app.log": crash(), "carrier-status.txt": status})) == ZONES


def test_a_mistyped_setting_is_not_a_network_fault(explain):
    files = {
        "app.log": log("connect ECONNREFUSED 10.0.4.4:5433"),
        "audit.log": f"{stamp(-2)} PGPORT: 5432 -> 5433\n",
    }
    assert verdict(explain(files)) == ("NOT_CODE_ISSUE", "config", [])


@pytest.mark.parametrize(("step", "cause_class"), [(0, "data"), (1, "code")])
def test_one_bad_record_is_data_and_every_record_is_the_deploy(explain, step, cause_class):
    failures = (f"{stamp(n)} ERROR record {7000 + n * step} is malformed\n" for n in range(20))
    assert explain({"app.log": log() + "".join(failures)}).cause_class == cause_class


@pytest.mark.parametrize(
    "ticket",
    [
        "A partner is having problems with our invoice totals.",
        "Only one customer has noticed so far that the invoice total is wrong.",
        "No traceback. In the output the invoice total is missing.",
    ],
)
def test_a_ticket_about_wrong_output_is_no_excuse(explain, shop, ticket):
    files = {"app.log": log("invoice total differs", level="WARN"), "ticket.txt": ticket}
    report = explain(files, shop(invoices="int(net + tax)"))
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/invoices.py"])
