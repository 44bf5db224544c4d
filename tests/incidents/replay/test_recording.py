import pytest
from django.core import serializers

from incidents.replay.comparison import compare_runs
from incidents.replay.models import ReplayResult, ReplayRun
from pilots.lib.errors import UsageError
from tests.support.replay import CAUSE, KNOWN, NAME, WRONG, add_incident, filing

pytestmark = pytest.mark.django_db


def test_nothing_is_stored_unless_asked(replay, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert replay().code == 0


def test_statuses_and_counts_are_stored_and_no_cause(replay, pack, tmp_path):
    add_incident(pack, "unknown", revision="v9")
    assert (
        replay(
            "--record", "--label", "First try", "--fail-under", 90, "--out", tmp_path / "out"
        ).code
        == 1
    )
    run = ReplayRun.objects.get()
    assert (run.label, run.pack, run.investigator) == ("First try", "pack", "command")
    assert (run.total, run.matched, run.not_run, run.match_rate) == (2, 1, 1, 0.5)
    assert list(map(str, run.results.all())) == [f"{NAME}: matched", "unknown: not run"]
    assert [result.miss_kinds for result in run.results.all()] == [[], ["bad_incident"]]
    assert (run.results_path, run.sandboxed) == (str(tmp_path / "out/pilot.md"), True)
    assert (run.first_file_right, run.with_files, run.best_baseline.matched) == (1, 1, 1)
    stored = serializers.serialize("json", [run, *ReplayResult.objects.all()])
    assert not [text for text in (CAUSE, "money.py", "rounds", str(pack)) if text in stored]


def test_the_kind_of_miss_is_stored_and_not_what_was_expected(replay):
    replay("--record", command=filing(WRONG))
    result = ReplayResult.objects.get()
    assert result.miss_kinds == ["wrong_outcome", "wrong_class", "file_missing"]
    stored = serializers.serialize("json", [result, result.run])
    assert not [text for text in ("DIAGNOSED", "money.py", '"code"') if text in stored]


def test_runs_are_compared_by_incident(replay, pack, django_assert_num_queries):
    outside = "cause: c\noutcome: NOT_CODE_ISSUE"
    add_incident(pack, "gained", known=outside)
    add_incident(pack, "mended", known=outside, revision="v9")
    replay("--record")
    add_incident(pack, "mended", known=outside)
    add_incident(pack, "new", known=KNOWN)
    replay("--record", command=filing(WRONG))
    runs = list(ReplayRun.objects.all())
    with django_assert_num_queries(1):
        comparison = compare_runs(runs)
    assert comparison.runs == runs[::-1]
    assert [(row.name, row.gained, row.lost) for row in comparison.rows] == [
        (NAME, False, True),
        ("gained", True, False),
        ("mended", False, False),
        ("new", False, False),
    ]
    assert comparison.rows[-1].results[0] is None
    assert (comparison.gained, comparison.lost) == (1, 1)


def test_a_comparison_needs_a_run():
    with pytest.raises(UsageError, match="from 1 to 10"):
        compare_runs([])
