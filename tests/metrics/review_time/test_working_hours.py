import pytest
from django.core.exceptions import ValidationError

from metrics.models import ReviewTimeRun, WorkingHours
from pilots.models import Installation
from tests.support import rows

BERLIN = "Mon-Fri 09:00-18:00 Europe/Berlin"


@pytest.fixture
def hours(api, graft):
    return lambda *flags: graft("graft_working_hours", "--installation", rows.TEAM, *flags)


@pytest.fixture
def over_a_weekend(api):
    """Asked for on Friday at 17:00 and approved on Monday at 10:00. The clocks go back between."""
    pull, ann = api.pull(at="2026-10-23T08:00:00+02:00"), api.member("ann")
    pull.request_review(ann, "2026-10-23T17:00:00+02:00")
    pull.review(ann, at="2026-10-26T10:00:00+01:00")


def to_approval(result):
    [pr] = result.json()["prs"]
    return pr["minutesToFirstApproval"], pr["workingMinutesToFirstApproval"]


def test_a_schedule_is_set_shown_replaced_and_cleared(hours):
    assert hours("--set", "sun-thu 8-16 UTC except 2026-12-25").code == 0
    assert hours("--set", "mon-fri 9-18 europe/berlin").out == hours().out == f"acme: {BERLIN}\n"
    assert hours("--clear").out == hours("--clear").out == "acme: no working hours\n"


def test_a_bad_schedule_leaves_the_old_one(hours):
    hours("--set", BERLIN)
    assert hours("--set", "Mon-Fri 9-18 Mars/Olympus").code == 2
    assert BERLIN in hours().out


def test_nothing_is_stored_for_a_team_that_is_not_enrolled(hours):
    Installation.objects.update(enrolled_at=None)
    assert "is not enrolled" in hours("--set", BERLIN).err


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_run_counts_the_teams_working_time_beside_elapsed(hours, over_a_weekend, baseline, flags):
    hours("--set", BERLIN)
    assert to_approval(baseline("--json", *flags)) == (66 * 60, 120)
    assert "in working hours" in baseline(*flags).out


@pytest.mark.parametrize("flags", [["--dry-run"], ["--auth", "token"]])
def test_a_dry_run_takes_hours_of_its_own(hours, over_a_weekend, baseline, flags):
    hours("--set", "Sat 0-24 UTC")
    assert to_approval(baseline("--json", "--working-hours", BERLIN, *flags)) == (66 * 60, 120)


def test_changing_the_hours_leaves_stored_runs_alone_and_says_so(hours, over_a_weekend, baseline):
    hours("--set", BERLIN)
    baseline()
    assert hours().err == ""
    assert "Runs taken under other working hours: 1." in hours("--clear").err
    assert ReviewTimeRun.objects.get().schedule == BERLIN


def test_a_form_gets_each_mistake_beside_its_field(api):
    row = WorkingHours(
        installation_id=rows.TEAM, days="Funday", time_zone="Berlin", holidays="soon"
    )
    with pytest.raises(ValidationError) as raised:
        row.full_clean()
    assert raised.value.message_dict.keys() == {"days", "time_zone", "holidays"}
