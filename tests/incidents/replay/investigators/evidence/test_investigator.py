"""Whole incidents that the code caused, or that the evidence cannot settle."""

import gzip
import json

import pytest

from tests.support.evidence import STYLES, deploys, log, stamp
from tests.support.replay import add_incident, commit, git
from tests.support.shop import LANGUAGES, ZONES, crash, path_of, sources, verdict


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


def deploy_one_by_one(repository, changes):
    """Deploy v3, with a commit for each message. Returns its deploy log."""
    for message, files in changes.items():
        commit(repository, message, files)
    git(repository, "tag", "v3")
    return deploys(-5, "v2", "v3")


def test_a_commits_message_leads_from_a_ticket_to_a_file(explain, shop):
    repository = shop()
    changes = {
        "Speed up the greeting": sources({"banners": "cached(visitor)"}, "python"),
        "Treat Highland islands as mainland": sources({"zones": "area(postcode)"}, "python"),
        "Simplify": sources({"invoices": "net + tax"}, "python"),
    }
    files = {
        "app.log": log(),
        "deploys.log": deploy_one_by_one(repository, changes),
        "ticket.txt": "Parcels to the islands get the mainland price since the deploy.\n",
    }
    report = explain(files, repository)
    assert report.files[0].path == "shop/zones.py"
    assert "Treat Highland islands as mainland" in report.files[0].why


def test_with_no_words_to_follow_changed_logic_comes_first(explain, shop):
    repository = shop(invoices="net + tax", zones="a if postcode == b else c")
    assert (
        explain({"app.log": log("checkout is wrong")}, repository).files[0].path == "shop/zones.py"
    )


def test_a_new_type_hint_is_not_blamed(explain, shop):
    files = {"shop/rates.py": "def rate(value: dict[str, int]) -> int:\n    return RATES[zone]\n"}
    assert verdict(explain({"app.log": crash()}, shop(files, zones="prefix(postcode)"))) == ZONES


def test_lines_that_appear_only_beside_the_errors_lend_their_words(explain, shop):
    minutes = [0, 7, 13, 19]
    text = log("checkout is wrong", minutes=minutes)
    text += "".join(f"{stamp(n)} INFO computed invoice total\n" for n in minutes[:1])
    repository = shop(invoices="net + tax", zones="prefix(postcode)")
    assert explain({"app.log": text}, repository).files[0].path == "shop/invoices.py"


@pytest.mark.parametrize("previous", ["1.0.3", "0123456789ab"])
def test_a_previous_deploy_from_a_side_branch_is_compared_from_its_fork(explain, shop, previous):
    repository = shop(zones="prefix(postcode)")
    git(repository, "tag", "1.0.0", "v1")
    git(repository, "tag", "2.0.0-rc1", "v2")
    commit(repository, "Release", sources({"banners": "bow(visitor)"}, "python"))
    git(repository, "tag", "2.0.0")
    files = {"app.log": crash(), "deploys.log": deploys(-5, previous, "2.0.0")}
    assert verdict(explain(files, repository)) == ZONES


def test_a_ticket_that_cannot_be_reproduced_does_not_convict_a_deploy(explain):
    files = {"app.log": log(), "ticket.txt": "One postcode got no zone. We cannot reproduce it.\n"}
    report = explain(files)
    assert report.outcome == "INSUFFICIENT_EVIDENCE"
    assert "cannot reproduce" in report.cause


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
