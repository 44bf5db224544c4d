import pytest
from django.utils import timezone

from pilots.github.auth import installation_client
from pilots.github.errors import MissingPermission
from pilots.jobs.kinds import Postponed
from pilots.models import Change, Installation, PolicyVerdict
from pilots.policy.merged import without_verdict
from pilots.policy.schema import MAX_BYTES
from pilots.sync import operations
from pilots.sync.operations import perform
from pilots.sync.run import Run
from tests.support import rows
from tests.support.github.merges import File, commit_to_base, land
from tests.support.github.protocol import Reply
from tests.support.github.published import schema_mistakes

POLICY = """
version: 1
sensitive_paths: ["billing/"]
rules:
  - {name: prose, match: {only_paths: "docs/"}, approve: auto}
  - {name: small, match: {risk: trivial, size: {max_lines: 10}}, approve: auto}
  - {name: held, match: {labels: hold}, block: true}
  - {name: untrusted, match: {agent: wild}, block: true}
"""
BLOCK_ALL = "version: 1\ndefault: {block: true}"


@pytest.fixture
def api(db, github):
    rows.load(rows.installation(), rows.repository())
    return github.team().repository()


@pytest.fixture
def governed(api):
    commit_to_base(api, {"graft.yaml": POLICY})
    return api


def merge(pull, *files, method="squash", **keys):
    """Land it on GitHub, and store it as a sync would."""
    land(pull, files, method=method)
    head = {"head_sha": pull.head_ref_oid, "merged_at": pull.merged_at}
    rows.load(rows.change(pull.number, opened_at=pull.created_at, **head | keys))
    return pull


def work():
    """How many verdicts were stored, and how many merges are left without one."""
    before = PolicyVerdict.objects.count()
    perform(operations.apply_policy_to_merges, rows.TEAM)
    return PolicyVerdict.objects.count() - before, without_verdict(Change.objects.all()).count()


def verdicts():
    work()
    stored = PolicyVerdict.objects.filter(worked_out=True).order_by("change__number")
    return list(stored.values_list("verdict", flat=True))


def test_each_merge_is_judged_at_its_head(governed):
    pull = merge(governed.pull(), "docs/a.md")
    merge(governed.pull(), "docs/a.md", "app.py")
    merge(governed.pull(labels=["Hold"]), "docs/a.md")
    assert verdicts() == ["would_approve", "would_require", "would_block"]
    assert PolicyVerdict.objects.get(change__number=1).head_sha == pull.head_ref_oid


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_the_policy_is_the_one_that_stood_before_the_merge(api, method):
    def three_commits():
        pull = api.pull()
        pull.push("Two")
        pull.push("Three")
        return pull

    merge(three_commits(), File("graft.yaml", text=BLOCK_ALL), method=method)
    merge(three_commits(), File("graft.yaml", text=POLICY), method=method)
    merge(three_commits(), "docs/a.md", method=method)
    commit_to_base(api, {"graft.yaml": BLOCK_ALL})
    assert verdicts() == ["no_policy", "would_block", "would_approve"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("\ufeff" + POLICY.replace("\n", "\r\n"), "would_approve"),
        ("version: 2", "policy_invalid"),
        (POLICY + "#" * MAX_BYTES, "policy_invalid"),
        (b"\0\1", "policy_invalid"),
    ],
    ids=["saved on Windows", "mistaken", "too large", "binary"],
)
def test_the_file_is_read_as_the_check_reads_it(api, text, verdict):
    commit_to_base(api, {"graft.yaml": text})
    merge(api.pull(), "docs/a.md")
    assert verdicts() == [verdict]


def test_a_file_moved_into_an_approved_folder_keeps_its_old_name_too(governed):
    merge(governed.pull(), File("docs/a.py", old_path="app/a.py"))
    merge(governed.pull(), File("docs/b.md", old_path="docs/a.md"))
    assert verdicts() == ["would_require", "would_approve"]


def test_every_page_of_files_is_read(github, governed):
    github.page_size = 2
    merge(governed.pull(), "docs/a", "docs/b", "docs/c")
    merge(governed.pull(), "docs/a", "docs/b", "app.py")
    assert verdicts() == ["would_approve", "would_require"]


def test_files_that_github_does_not_list_are_never_approved(governed, monkeypatch):
    monkeypatch.setattr("tests.support.github.merges.MOST_FILES", 2)
    merge(governed.pull(), "docs/a", "docs/b", "docs/c")
    assert verdicts() == ["would_require"]


@pytest.mark.parametrize(
    ("file", "card", "verdict"),
    [
        (File("app.py", lines=10), {}, "would_approve"),
        (File("app.py", lines=11), {}, "would_require"),
        (File("billing/tax.py"), {}, "would_require"),
        (File("app.py"), {"head_sha": "an-earlier-head"}, "would_require"),
        (File("app.py"), {"status": "unavailable"}, "would_require"),
        (File("app.py"), {"risk": "tiny"}, "would_require"),
    ],
)
def test_the_risk_is_that_of_the_merged_heads_card(governed, file, card, verdict):
    pull = merge(governed.pull(), file)
    rows.load(rows.card(**{"risk": "Trivial", "head_sha": pull.head_ref_oid} | card))
    assert verdicts() == [verdict]


def test_an_agent_is_named_by_its_trailer_and_one_with_none_could_be_any(governed):
    for trailer in ("Graft-Agent: Wild\r\n", "Graft-Agent: tame", ""):
        pull = governed.pull()
        pull.push(f"Write\n\n{trailer}")
        merge(pull, "docs/a.md", author_kind="agent")
    assert verdicts() == ["would_block", "would_approve", "would_block"]


def test_only_merges_that_the_bot_left_unjudged_are_read(governed):
    judged, stale = (merge(governed.pull(), "docs/a.md") for _ in range(2))
    merge(governed.pull(), "docs/a.md", author_login="dependabot[bot]")
    rows.load(
        rows.verdict(judged.number, head_sha=judged.head_ref_oid),
        rows.verdict(stale.number, head_sha="an-earlier-head"),
        rows.change(governed.pull().number),
    )
    assert work() == (1, 0)
    assert PolicyVerdict.objects.get(worked_out=True).change.number == stale.number


def test_fifty_cost_three_requests_and_a_repeat_none(github, governed):
    for _ in range(50):
        merge(governed.pull(), "docs/a.md")
    assert [work(), work()] == [(50, 0), (0, 0)]
    assert len(github.requests) == 1 + 3


def test_a_deadline_keeps_what_is_done_and_leaves_the_rest(governed, monkeypatch):
    monkeypatch.setattr("pilots.sync.run.BATCH_SIZE", 2)
    for _ in range(3):
        merge(governed.pull(), "docs/a.md")
    team = Installation.objects.get()
    with installation_client(team.pk) as client, pytest.raises(Postponed):
        operations.apply_policy_to_merges(Run(team, client, deadline=timezone.now()))

    assert (PolicyVerdict.objects.count(), work()) == (2, (1, 0))


def test_one_that_cannot_be_read_spares_the_rest_and_is_tried_again(governed):
    broken, _ = (merge(governed.pull(), "docs/a.md") for _ in range(2))
    broken.error = "FORBIDDEN"
    assert work() == (1, 1)
    broken.error = None
    assert work() == (1, 0)


def test_a_policy_that_cannot_be_read_is_not_taken_for_none(github, governed):
    merge(governed.pull(), "docs/a.md")
    error = {"type": "FORBIDDEN", "path": ["item0", "object"]}
    answer = {"data": {"item0": {"object": None}}, "errors": [error]}
    github.fail(Reply(200, answer), when="expression")
    assert work() == (0, 1)


def test_a_missing_permission_is_named(governed):
    merge(governed.pull(), "docs/a.md")
    del governed.team.permissions["contents"]
    with pytest.raises(MissingPermission, match="Contents"):
        work()


def test_github_would_accept_every_query(github, governed):
    github.page_size = 1
    merge(governed.pull(labels=["a", "b"]), "docs/a.md", "docs/b.md")
    work()
    assert schema_mistakes(github.queries) == []
