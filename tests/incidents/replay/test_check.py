import pytest

from tests.support.replay import KNOWN, NAME, add_incident


def test_a_sound_pack_passes_and_nothing_is_run(replay, pack, outbox):
    result = replay("--check", command=f"touch {outbox}/ran")
    assert (result.code, result.out) == (0, f"{NAME}: ok\n")
    assert not (outbox / "ran").exists()
    assert not (pack / ".pilot").exists()


def test_every_problem_of_an_incident_is_listed(replay, pack):
    folder = add_incident(pack, "bad", revision="v9", known=KNOWN + "never_cite: [a]")
    (folder / "bundle/up").symlink_to("..")
    result = replay("--check")
    assert result.code == 1
    assert result.out.splitlines()[1:] == [
        "bad: would not run",
        "  revision v9 is not in the repository",
        "  bundle/up is a link that leads outside the bundle",
        "  known-cause.yaml: unknown key never_cite (line 5)",
    ]
    assert "1 of 2 incidents would not run" in result.err


@pytest.mark.parametrize(
    ("incident", "note"),
    [
        ({"revision": "main"}, "is a branch"),
        ({"bundle": {"Post-Mortem.md": "x"}}, "sounds written afterwards"),
        ({"known": "cause: c\noutcome: DIAGNOSED"}, "any diagnosis will match"),
        ({"known": "cause: c\noutcome: DIAGNOSED\nclass: external"}, "say NOT_CODE_ISSUE"),
        ({"known": KNOWN.replace("DIAGNOSED", "NOT_CODE_ISSUE")}, "say DIAGNOSED"),
        ({"known": KNOWN + "says_insufficient: {settles: a}"}, "no report can match"),
        ({"known": KNOWN + "never_cites: [src]"}, "src is not a file at the revision"),
    ],
)
def test_what_may_mislead_is_a_note(replay, pack, incident, note):
    add_incident(pack, **incident)
    result = replay("--check", "--format", "json")
    (found,) = result.json()["incidents"][0]["notes"]
    assert result.code == 0
    assert note in found
