import pytest

from graft.demo.replay import record_replay_demo, write_replay_demo
from incidents.replay.comparison import compare_runs
from incidents.replay.models import ReplayRun


def test_the_made_up_pack_has_no_problem_and_no_note(graft, tmp_path):
    pack = write_replay_demo(tmp_path)
    result = graft("graft_pilot_run", pack, "--repository", tmp_path / "repository", "--check")
    assert [line.rpartition(": ")[2] for line in result.out.splitlines()] == ["ok"] * 5


@pytest.mark.django_db
def test_two_runs_worth_comparing_are_recorded_once(tmp_path):
    runs = record_replay_demo(tmp_path)
    assert record_replay_demo(tmp_path) == runs
    assert [run.label[:7] for run in ReplayRun.objects.all()] == ["Made up"] * 2
    assert [run.not_run for run in runs] == [0, 0]
    assert compare_runs(runs).gained > 0
