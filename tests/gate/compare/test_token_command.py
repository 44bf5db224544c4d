"""`graft compare --auth token`. No test here may use the database."""

import json
import os
import subprocess
from datetime import timedelta

import pytest

from pilots.github.auth import personal_client
from pilots.lib.errors import UsageError
from tests.support.github.engine import execute
from tests.support.github.protocol import Reply
from tests.support.github.published import schema_mistakes
from tests.support.github.review_threads import start_thread, threads_of
from tests.support.github.server import PERSONAL_TOKEN, primary_limit
from tests.support.processes import GRAFT
from tests.support.trials import WINDOW

ARGUMENTS = ["--auth", "token", "--repo", "acme/api", "--since", "2026-09-01"]
ARGUMENTS += ["--until", "2026-11-01"]
SUMMARY = "<!-- summarize by coderabbit.ai -->"


def day(n, minutes=0):
    return WINDOW.start + timedelta(days=n, minutes=minutes)


@pytest.fixture
def api(github, settings):
    settings.GRAFT_BASELINE_GITHUB_TOKEN = PERSONAL_TOKEN
    return github.team().repository()


@pytest.fixture
def history(github, api):
    """Forty pull requests, on which only CodeRabbit's findings are acted on."""
    for n in range(40):
        pull = api.pull(at=day(n))
        start_thread(pull, github.bot("coderabbitai"), "_Secret_ | _🔴 Critical_", day(n, 5))
        threads_of(pull)[0].is_outdated = True
        start_thread(pull, github.bot("Lint"), path="secret.py")
        start_thread(pull, github.user("ann"), line=50).reply(pull.author, "Thanks")
        pull.merge(day(n + 1))


@pytest.fixture
def compare(graft, api):
    return lambda *more: graft("graft_compare", *ARGUMENTS, *more)


def test_it_finds_the_bots_and_ranks_them(compare, github, history, tmp_path):
    result = compare("--out", tmp_path)

    assert (result.code, result.err) == (0, "")
    assert result.out.startswith("**coderabbit is ahead of lint.**")
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert sorted(files) == [f"compare-2026-11-01.{kind}" for kind in ("html", "json", "md")]
    assert not any(word in text.lower() for text in files.values() for word in ("secret", '"ann"'))
    report = compare("--json").json()
    assert report == json.loads(files["compare-2026-11-01.json"])
    assert report["bots"][0]["bySeverity"]["high"] == {"findings": 40, "actedOn": 40}
    assert report["people"]["outcomes"]["acknowledged"] == 40
    assert schema_mistakes(github.queries) == []


def test_cards_extend_a_span_and_show_when_a_bot_could_not_review(compare, github, api):
    rabbit = github.bot("coderabbitai")
    pulls = [api.pull(at=day(n)) for n in range(6)]
    pulls[1].comment(rabbit, "<!-- review in progress by coderabbit.ai -->", day(1, 1)).edit(
        SUMMARY, day(1, 8)
    )
    start_thread(pulls[2], rabbit, at=day(2, 4))
    pulls[4].comment(rabbit, f"{SUMMARY}<!-- rate limited by coderabbit.ai -->", day(4, 1))
    pulls[5].comment(rabbit, "a chat reply, which is no card", day(5, 1))
    for pull in pulls:
        pull.merge(day(9))

    [bot] = compare("--json").json()["bots"]

    assert (bot["prs"], bot["unavailable"], bot["minutesToFirstComment"]) == (4, 1, 6)


def test_the_window_selects_by_opening_less_excluded_authors(compare, github, api):
    api.rename("acme/renamed")
    for at, author in [
        (day(0, -1), None),
        (day(0), None),
        (day(1), github.bot("dependabot")),
        (WINDOW.end, None),
    ]:
        pull = api.pull(at=at, author=author)
        start_thread(pull, github.bot("lint"))
        pull.merge()

    report = compare("--json", "--repo", "ACME/renamed").json()

    assert (report["repositories"], report["prs"]) == (["acme/renamed"], 1)
    assert report["bots"][0]["findings"] == 1


def test_it_says_when_no_bot_has_commented(compare, api):
    api.pull(at=day(1)).merge()
    result = compare()
    assert result.code == 0
    assert result.out.startswith("**No bot has commented")


def test_a_card_alone_shows_a_reviewer_unless_other_tasks_get_it_too(compare, github, api):
    pull = api.pull(at=day(1))
    pull.comment(github.bot("coderabbitai"), SUMMARY, day(1, 1))
    pull.comment(github.bot("claude"), "**Claude finished @ann's task**", day(1, 1))
    pull.comment(github.bot("codecov"), "Coverage rose", day(1, 1))
    pull.merge()
    assert [bot["name"] for bot in compare("--json").json()["bots"]] == ["coderabbit"]
    assert compare().out.startswith("**No compared bot has commented on the code")


def test_a_bot_with_no_finding_has_no_gap_in_share(compare, github, api, history):
    for pull in api.pulls.values():
        pull.comment(github.bot("greptile-apps"), "<!-- greptile_summary -->", day(41))
    lines = compare("--bot", "coderabbit", "--bot", "greptile").out.splitlines()
    [gaps] = [line for line in lines if "coderabbit minus greptile" in line]
    assert gaps.endswith(") acted on per 100 PRs.")


def test_bots_can_be_chosen(compare, history):
    assert [bot["name"] for bot in compare("--json", "--bot", "Lint").json()["bots"]] == ["lint"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--repo", "acme/nothing"], "no repository acme/nothing for this token"),
        (["--repo", "acme"], "OWNER/NAME"),
        (["--bot", "rabbit"], "no bot named 'rabbit' commented in the window: those that did are"),
        (["--until", "2026-08-01"], "reversed"),
        (["--max-wait", "soon"], "not a wait"),
    ],
)
def test_bad_input_exits_2_with_one_line(compare, history, arguments, cause):
    result = compare(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


@pytest.mark.parametrize(
    "reply",
    [
        Reply(401, {}),
        Reply(403, {}),
        Reply(200, {"errors": [{"type": "INSUFFICIENT_SCOPES"}]}),
        Reply(200, {"data": {}, "errors": [{"type": "FORBIDDEN", "path": ["repository"]}]}),
    ],
)
def test_a_token_without_access_exits_2(compare, github, reply):
    github.fail(reply)
    result = compare()
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)


def test_an_unreadable_thread_is_counted(compare, api, history):
    threads_of(api.pulls[3])[1].broken_field = "comments"
    result = compare()
    assert result.code == 0
    assert "Skipped as unreadable: 1 thread." in result.out


def test_an_unreadable_pull_request_ranks_no_bot(compare, api, history):
    api.pulls[3].error = "INTERNAL"
    result = compare("--json")
    assert (result.code, result.json()["incomplete"]) == (3, ["1 pull request could not be read"])
    assert [(p["verdict"], p["ahead"]) for p in result.json()["pairs"]] == [("incomplete", None)]


@pytest.mark.parametrize(
    ("path", "incomplete"),
    [(["closings", "nodes", 0, "closer"], []), (["author"], ["1 pull request could not be read"])],
)
def test_an_error_in_the_listing_matters_unless_it_hides_only_a_merge_commit(
    compare, github, history, path, incomplete
):
    def with_error(request):
        error = {"type": "FORBIDDEN", "path": ["repository", "pullRequests", "nodes", 2, *path]}
        return Reply(200, execute(request) | {"errors": [error]})

    github.fail(with_error, when="CREATED_AT")
    assert compare("--json").json()["incomplete"] == incomplete


@pytest.mark.parametrize(
    ("index", "kind", "gaps"),
    [(0, "INTERNAL", 0), (2, "INTERNAL", 1), (41, "INTERNAL", 1), (2, "NOT_FOUND", 0)],
)
def test_a_null_in_the_listing_matters_if_it_may_exist_in_the_window(
    compare, github, api, history, index, kind, gaps
):
    for days in (70, 71):
        api.pull(at=day(days))

    def with_null(request):
        body, path = execute(request), ["repository", "pullRequests", "nodes", index]
        body["data"]["repository"]["pullRequests"]["nodes"][index] = None
        return Reply(200, body | {"errors": [{"type": kind, "path": path}]})

    github.fail(with_null, when="CREATED_AT")
    assert compare("--json").json()["incomplete"] == ["1 pull request could not be read"] * gaps


def test_a_pull_request_that_is_gone_is_no_gap(compare, api, history):
    api.pulls[3].error = "NOT_FOUND"
    report = compare("--json").json()
    assert (report["incomplete"], report["prs"]) == ([], 39)


def test_a_request_limit_keeps_what_was_read_and_ranks_no_bot(
    compare, github, history, monkeypatch
):
    monkeypatch.setattr("gate.compare.from_github.PULLS_AT_ONCE", 32)
    result = compare("--max-requests", 6)
    assert (result.code, len(github.requests)) == (3, 6)
    assert result.out.startswith("**No bot is ranked, because collection is incomplete.** 32 of 40")
    assert "--max-requests" in result.err
    nothing_read = compare("--max-requests", 3)
    assert (nothing_read.code, nothing_read.out) == (3, "")


@pytest.mark.parametrize(("max_wait", "code", "waits"), [("2m", 0, 1), ("10s", 3, 0)])
def test_it_waits_for_a_rate_limit_only_as_long_as_allowed(
    compare, github, history, max_wait, code, waits
):
    github.fail(primary_limit(60, 200), when="reviewThreads")
    assert (compare("--max-wait", max_wait).code, len(github.waits)) == (code, waits)


@pytest.mark.parametrize(
    ("url", "own", "chosen"),
    [
        ("https://api.github.com", "", "from-gh"),
        ("https://api.github.com", "own", "own"),
        ("https://api.github.com.example.com", "", None),
        ("http://127.0.0.1:9/api/v3", "", None),
    ],
)
def test_gh_token_is_for_github_com_alone(settings, url, own, chosen):
    """The client is only made here, and sends nothing."""
    settings.GITHUB_API_URL, settings.GRAFT_BASELINE_GITHUB_TOKEN = url, own
    settings.GH_TOKEN = "from-gh"
    if chosen:
        assert personal_client().auth.secret == chosen
    else:
        with pytest.raises(UsageError, match="GRAFT_BASELINE_GITHUB_TOKEN is not set"):
            personal_client()


def test_it_leaves_nothing_on_disk_but_its_output(github, history, tmp_path):
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
        "GITHUB_API_URL": github.url,
        "GRAFT_BASELINE_GITHUB_TOKEN": PERSONAL_TOKEN,
    }
    command = [*GRAFT, "compare", *ARGUMENTS, "--out", "out"]
    subprocess.run(command, env=env, cwd=tmp_path, check=True, capture_output=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
