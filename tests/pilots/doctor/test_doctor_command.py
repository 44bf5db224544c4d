import pytest
from django.utils import timezone

from pilots.models import Installation, Repository
from tests.support import rows


@pytest.fixture(autouse=True)
def team(db):
    rows.load(rows.installation(), rows.repository())


def test_warnings_alone_exit_0_with_a_line_for_each_check(graft):
    Installation.objects.update(synced_at=timezone.now())
    Repository.objects.update(synced_through=timezone.now())

    result = graft("graft_pilot_doctor", "--installation", 1)

    assert result.code == 0
    assert [line.split()[0] for line in result.out.splitlines()] == ["OK"] * 8 + ["WARN"] * 2


def test_a_failure_exits_1_and_still_prints_its_json(graft):
    result = graft("graft_pilot_doctor", "--installation", 1, "--json")

    assert (result.code, result.err) == (1, "Error: failed: deliveries\n")
    assert list(result.json()) == ["checks"]
    assert result.json()["checks"][1] == {
        "id": "repositories",
        "status": "OK",
        "detail": "1 active.",
    }


def test_an_unknown_installation_exits_2(graft):
    result = graft("graft_pilot_doctor", "--installation", 9)

    assert (result.code, result.err) == (2, "Error: unknown installation 9\n")
