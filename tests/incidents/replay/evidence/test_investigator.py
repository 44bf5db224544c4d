"""Whole incidents of a made-up shop. Each deploy, from v1 to v2, changes several files."""

import gzip
import json

import pytest

from incidents.replay.evidence.investigator import investigate
from tests.support.evidence import ALERT, STYLES, TRACEBACKS, at, deploys, log, stamp
from tests.support.replay import add_incident, commit, git, write

LANGUAGES = {
    "python": ("shop/{name}.py", "def {function}(value):\n    return {body}\n"),
    "javascript": ("shop/{name}.js", "function {function}(value) {{\n  return {body};\n}}\n"),
    "java": ("src/shop/{Name}.java", "static Object {function}(Object v) {{\n return {body};\n}}"),
    "go": ("shop/{name}.go", "func {function}(value any) any {{\n\treturn {body}\n}}\n"),
    "ruby": ("shop/{name}.rb", "def {function}(value)\n  {body}\nend\n"),
}
FUNCTIONS = {
    "quotes": ("quote", "rate(zone_of(postcode))"),
    "rates": ("rate", "RATES[zone]"),
    "zones": ("zone_of", "upper(prefix(postcode))"),
    "banners": ("banner", "greeting(visitor)"),
    "invoices": ("invoice_total", "round_half_even(net + tax)"),
}
FRAMES = TRACEBACKS["python"].rpartition("\n")[0]


def path_of(name, language="python"):
    return LANGUAGES[language][0].format(name=name, Name=name.title())


def sources(bodies, language):
    form = LANGUAGES[language][1]
    return {
        path_of(name, language): form.format(function=FUNCTIONS[name][0], body=body)
        for name, body in bodies.items()
    }


def make_shop(folder, changes, language="python", files=None):
    folder.mkdir()
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    start = sources({name: body for name, (_, body) in FUNCTIONS.items()}, language)
    commit(folder, "Start", start | {"settings.yaml": "database: db.shop.internal\n"})
    git(folder, "tag", "v1")
    changed = sources({"banners": "wave(visitor)"} | changes, language)
    commit(
        folder, "Tidy", changed | {"tests/test_zones.py": "zone_of rate quote\n"} | (files or {})
    )
    git(folder, "tag", "v2")
    return folder


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """In each language, a shop whose deploy broke `zone_of`, which is in no frame."""
    folder = tmp_path_factory.mktemp("shops")
    return {
        name: make_shop(folder / name, {"zones": "prefix(postcode)"}, name) for name in LANGUAGES
    }


@pytest.fixture
def shop(tmp_path):
    return lambda files=None, **changes: make_shop(tmp_path / "shop", changes, files=files)


@pytest.fixture
def explain(tmp_path, shops):
    """Investigate. Unless `files` say otherwise, there was a deploy five minutes before."""

    def run(files, repository=shops["python"]):
        given = {"alert.txt": ALERT, "deploys.log": deploys()} | files
        write(tmp_path / "bundle", {name: text for name, text in given.items() if text is not None})
        return investigate(repository, tmp_path / "bundle")

    return run


def verdict(report):
    return report.outcome, report.cause_class, [file.path for file in report.files]


def crash(language="python", **options):
    return log(f"request failed\n{TRACEBACKS[language]}", **options)


ZONES = ("DIAGNOSED", "code", ["shop/zones.py"])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_it_blames_a_changed_file_that_is_in_no_frame(explain, shops, language, style):
    report = explain({"app.log": crash(language, style=style)}, shops[language])
    assert verdict(report) == ("DIAGNOSED", "code", [path_of("zones", language)])
    assert "The failing code uses zone_of" in report.files[0].why


@pytest.mark.parametrize("style", ["plain", "json"])
def test_it_reads_a_rotated_gzipped_log(explain, style):
    earlier, later = gzip.compress(crash(style=style).encode()), f"{stamp(21)} INFO reopened\n"
    assert verdict(explain({"logs/app.log.1.gz": earlier, "logs/app.log": later})) == ZONES


def test_it_blames_a_changed_outer_frame_and_not_the_innermost(explain, shop):
    report = explain({"app.log": crash()}, shop(quotes="rate(postcode)"))
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/quotes.py"])
    assert report.files[0].line == 2


def test_it_blames_the_innermost_frame_when_that_changed(explain, shop):
    report = explain({"app.log": crash()}, shop(rates="RATES[zone.lower()]"))
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/rates.py"])


def test_an_old_bug_is_blamed_on_its_frames_and_not_on_the_last_deploy(explain, shop):
    report = explain({"app.log": crash(), "deploys.log": deploys(-9000)}, shop())
    assert report.files[0].path == "shop/rates.py"
    assert "which the last deploy did not change" in report.cause


def test_without_a_traceback_it_follows_the_words(explain, shop):
    repository = shop(invoices="int(net + tax)", zones="prefix(postcode)")
    report = explain({"app.log": log("invoice total is 1p short", level="WARN")}, repository)
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/invoices.py"])


def test_a_comment_or_a_generated_copy_is_not_blamed(explain, shop):
    files = {
        "shop/rates.py": "def rate(value):\n    return RATES[zone]\n# The rate of a zone.\n",
        "shop/all.py": "# Generated. DO NOT EDIT.\ndef zone_of(postcode):\n    return postcode\n",
    }
    assert verdict(explain({"app.log": crash()}, shop(files, zones="prefix(postcode)"))) == ZONES


def test_a_rewritten_lock_file_does_not_outrank_code(explain, shop):
    repository = shop({"uv.lock": "".join(f"old{n}\n" for n in range(5000))})
    commit(repository, "Bump", {"uv.lock": "new\n"} | sources({"zones": "postcode"}, "python"))
    git(repository, "tag", "v3")
    files = {"app.log": log("checkout is wrong"), "deploys.log": deploys(-5, "v2", "v3")}
    assert verdict(explain(files, repository)) == ZONES


def test_it_quotes_its_lines_by_file_and_number(explain):
    text = crash()
    number = next(n for n, line in enumerate(text.splitlines(), 1) if "request failed" in line)
    lines = explain({"app.log": text}).cause.splitlines()
    assert lines[0].endswith("The trouble began at 2026-03-10 12:00:00 UTC.")
    assert lines[2:] == [
        f"app.log:{number}: 2026-03-10 12:00:00.000 ERROR request failed | KeyError: 'sw'",
        f"deploys.log:2: {stamp(-5)} deployed v2",
    ]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("releases.csv", "at,version\n{then},v1\n{now},v2\n"),
        ("deploys.json", '[{{"at": "{now}", "sha": "{v2}"}}, {{"at": "{then}", "sha": "{v1}"}}]'),
        ("deploys.txt", "{now}    shop    {v2:.8} (was {v1:.8})\n"),
        ("ci.txt", "{then} promoted shop:{v1:.7}\n{now} promoted shop:{v2:.7}\n"),
    ],
)
def test_it_finds_the_deploy_in_any_form(explain, shops, name, form):
    commits = {tag: git(shops["python"], "rev-parse", tag) for tag in ("v1", "v2")}
    text = form.format(then=stamp(-20_000), now=stamp(-5), **commits)
    report = explain({"app.log": crash(), "deploys.log": None, name: text})
    assert verdict(report) == ZONES
    assert f"the deploy of {commits['v2'][:10]}" in report.cause


def test_without_a_deploy_log_it_looks_back_to_the_last_tag(explain):
    report = explain({"app.log": crash(), "deploys.log": None})
    assert verdict(report) == ZONES
    assert "recent history" in report.cause


def test_a_deploy_after_the_onset_is_not_blamed(explain, shop):
    repository = shop(zones="prefix(postcode)")
    commit(repository, "Try a hotfix", sources({"rates": "RATES[zone] or 0"}, "python"))
    git(repository, "tag", "v3")
    files = {"app.log": crash(), "deploys.log": f"{deploys()}{stamp(15)} deployed v3\n"}
    assert verdict(explain(files, repository)) == ZONES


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


def test_a_maintenance_window_needs_no_action(explain):
    notice = "Database maintenance on 2026-03-10, 11:45-12:45 UTC.\n"
    report = explain({"app.log": log("could not connect to db:5432"), "calendar.txt": notice})
    assert verdict(report) == ("NOT_CODE_ISSUE", "infrastructure", [])
    assert notice.strip() in report.no_action


@pytest.mark.parametrize(
    "notice",
    [
        "Database maintenance on 2026-03-03, 11:45-12:45 UTC.",
        "Database maintenance on 2026-03-10, 02:00-03:00 UTC.",
        "Database maintenance on 2026-03-10, 11:45-12:45 UTC was cancelled.",
        "Is there maintenance today?",
        "I added a maintenance page to the backlog.",
    ],
)
def test_other_talk_of_maintenance_excuses_nothing(explain, notice):
    report = explain({"app.log": log("could not connect to db:5432"), "notes.txt": notice})
    assert (report.cause_class, report.no_action) == ("infrastructure", None)


def test_a_bug_during_maintenance_is_still_a_bug(explain):
    notice = "Database maintenance on 2026-03-10, 11:45-12:45 UTC.\n"
    assert verdict(explain({"app.log": crash(), "calendar.txt": notice})) == ZONES


def test_a_false_alarm_needs_no_action(explain):
    report = explain({"app.log": log(), "chat.txt": f"{at(9):%H:%M} That was a test page.\n"})
    assert report.outcome == "NOT_CODE_ISSUE"
    assert "false alarm" in report.no_action


@pytest.mark.parametrize(
    "files",
    [
        {"app.log": log("job exit 1", minutes=[0]), "deploys.log": deploys(-9000)},
        {"app.log": log(), "deploys.log": None},
        {"screenshot.png": b"\x89PNG\0\xff" * 99, "alert.txt": None, "deploys.log": None},
        {"app.log": "", "alert.txt": "", "deploys.log": ""},
    ],
    ids=["one-bare-failure", "only-old-errors", "only-an-image", "empty-files"],
)
def test_thin_evidence_is_called_insufficient(explain, files):
    report = explain(files)
    assert verdict(report) == ("INSUFFICIENT_EVIDENCE", "ambiguous", [])
    assert "stderr" in report.settles[0]


def test_a_repository_of_one_commit(explain, tmp_path):
    git(tmp_path, "init", "--quiet", "--template=", "one")
    commit(tmp_path / "one", "Start", sources({"rates": "RATES[zone]"}, "python"))
    report = explain({"app.log": crash()}, tmp_path / "one")
    assert verdict(report) == ("DIAGNOSED", "code", ["shop/rates.py"])


def test_it_names_at_most_three_files(explain, shop):
    files = {f"shop/tax {n} é.py": "def tax(net):\n    return net\n" for n in range(9)}
    report = explain({"app.log": log("tax is wrong")}, shop(files))
    assert [file.path for file in report.files] == sorted(files)[:3]
    assert "take the order as a guess" in report.cause


def test_a_pack_is_matched_from_the_command_line(graft, shops, tmp_path):
    known = {"cause": "Lower case.", "outcome": "DIAGNOSED", "cites": "shop/zones.py"}
    bundle = {"app.log.gz": gzip.compress(crash().encode()), "deploys.log": deploys()}
    add_incident(tmp_path / "pack", known=json.dumps(known), bundle=bundle)
    result = graft("graft_pilot_run", tmp_path / "pack", "--repository", shops["python"])
    assert "1 of 1 incidents matched" in result.out
