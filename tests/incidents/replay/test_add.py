import bz2
import gzip
import json
import lzma

import pytest

from incidents.replay.known_cause import read_known_cause
from incidents.replay.pack import PackIncident
from tests.support.replay import RIGHT, commit, files_under, filing, git, write

BUG = "def total(prices):\n    return int(sum(prices))\n"
FIXED = "def total(prices):\n    return round(sum(prices), ndigits=PLACES)\n"
LOG = 'ERROR total is short\n  File "/srv/src/money.py", line 2\n    return int(sum(prices))\n'
SUBJECT = "Round totals: never cut them"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Each fix is tagged for what it changes."""
    shop = tmp_path_factory.mktemp("shop")
    git(shop, "init", "--quiet", "--template=", "--initial-branch=main")
    start = {
        "src/money.py": BUG,
        "src/tax.py": "",
        "app.yaml": "",
        "README.md": "",
        "tests/a.py": "",
    }
    for tag, subject, files in [
        ("start", "Start", start),
        (
            "one",
            SUBJECT,
            {"src/money.py": FIXED, "tests/a.py": LOG, "src/new.py": "", "app.yaml": "v"},
        ),
        ("two", "Two", {"src/money.py": BUG, "src/tax.py": "x"}),
        ("config", "Config", {"app.yaml": "pool: 9"}),
        ("docs", "Docs", {"README.md": "x"}),
    ]:
        commit(shop, subject, files)
        git(shop, "tag", tag)
    return shop


@pytest.fixture
def add(graft, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"app.log": LOG})

    def run(*arguments, name="a", fix="one", evidence=("app.log",), pack="new"):
        options = ["--repository", shop, "--fix", fix, "--evidence", *evidence]
        return graft("graft_pilot_add", pack, name, *options, *arguments)

    return run


def test_three_commands_make_a_pack_of_three_that_runs(add, graft, shop, sandbox):
    assert [add(name=fix, fix=fix).code for fix in ("one", "two", "config")] == [0, 0, 0]
    run = ["graft_pilot_run", "new", "--repository", shop]
    assert graft(*run, "--check").out == "config: ok\none: ok\ntwo: ok\n"
    result = graft(*run, "--command", filing(RIGHT), "--command-is-local", "--format", "json")
    config, one, two = result.json()["incidents"]
    assert [each["status"] for each in (config, one, two)] == ["missed", "matched", "matched"]
    assert (config["knownCause"]["class"], config["knownCause"]["cites"]) == (
        "config",
        ["app.yaml"],
    )
    assert two["knownCause"]["cites_any"] == ["src/money.py", "src/tax.py"]


def test_it_writes_the_parent_the_source_files_and_the_bundle(add, shop, tmp_path):
    write(tmp_path, {"pods/a/app.log": "one", "alert.txt": "two"})
    assert "Confirm the cause in" in add("--evidence", "pods/", "alert.txt").out
    incident = PackIncident(tmp_path / "new/a")
    known = read_known_cause(incident)
    assert incident.read_revision() == git(shop, "rev-parse", "start")
    assert (known.cause, known.cites) == (SUBJECT, ["src/money.py"])
    assert known.fix == git(shop, "rev-parse", "one")
    given = {str(path.relative_to(incident.bundle)) for path in files_under(incident.bundle)}
    assert given == {"app.log", "alert.txt", "pods/a/app.log"}


def test_a_revision_is_pinned_to_its_commit(add, shop, tmp_path):
    assert add("--revision", "two~2", fix="HEAD^").code == 0
    assert (tmp_path / "new/a/revision").read_text().strip() == git(shop, "rev-parse", "start")


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("chat.txt", "try\treturn round(sum(prices),  ndigits=PLACES)", "code"),
        ("chat.json", json.dumps({"text": FIXED}), "code"),
        ("chat.txt", FIXED.encode("utf-16"), "code"),
        ("chat.txt.gz", gzip.compress(FIXED.encode()), "code"),
        ("chat.txt.bz2", bz2.compress(FIXED.encode()), "code"),
        ("chat.txt.xz", lzma.compress(FIXED.encode()), "code"),
        ("chat.txt", "-    return int(sum(prices))", "diff"),
        ("deploys.log", f"deployed '{SUBJECT}'", "subject"),
        ("deploys.log", None, "commit id"),
    ],
    ids=range(9),
)
def test_evidence_that_quotes_the_fix_is_refused(add, shop, tmp_path, name, content, what):
    write(tmp_path, {name: content or f"deployed {git(shop, 'rev-parse', '--short', 'one')}"})
    result = add(evidence=["app.log", name])
    assert result.code == 2
    assert f"{name}: line " in result.err
    assert f"quotes the fix's {what}" in result.err
    assert not list((tmp_path / "new").iterdir())


def test_a_file_that_is_named_after_the_fix_is_refused(add, shop, tmp_path):
    name = f"before-{git(shop, 'rev-parse', '--short', 'one').upper()}.log"
    write(tmp_path, {name: "ERROR wrong total"})
    result = add(evidence=[name])
    assert (result.code, "its name quotes the fix's commit id" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "options", "fault"),
    [
        ([], {"fix": "v9"}, "--fix v9 is not in the repository"),
        ([], {"fix": "a..b"}, "--fix: must not contain .."),
        ([], {"fix": "start"}, "has no parent"),
        ([], {"fix": "docs"}, "changes no source file"),
        (["--revision", "two"], {}, "already holds the fix"),
        ([], {"name": "../a"}, "cannot start with a dot or hold a slash"),
        ([], {"name": "pilot.md"}, "cannot be called"),
        ([], {"pack": "app.log"}, "is not a folder"),
        ([], {"evidence": ["typo.log"]}, "typo.log is not a file"),
        ([], {"evidence": ["app.log", "./app.log"]}, "two of --evidence"),
        ([], {"evidence": ["."]}, "holds the pack"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(add, tmp_path, arguments, options, fault):
    result = add(*arguments, **options)
    assert (result.code, fault in result.err) == (2, True), result.err
    assert list(files_under(tmp_path)) == [tmp_path / "app.log"]


def test_an_incident_is_never_overwritten(add, tmp_path):
    add()
    before = files_under(tmp_path)
    assert "already has a" in add(fix="two").err
    assert files_under(tmp_path) == before


def test_a_pack_inside_the_repository_is_refused(add, shop):
    assert "inside the repository" in add(pack=shop / "pack").err
    assert not (shop / "pack").exists()
