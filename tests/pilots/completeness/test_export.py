"""A synced team's reports are the same after an export and an import into an empty database."""

import io
from datetime import timedelta

import pytest

from gate.compare.scope import resolve_compare_scope
from gate.compare.stored import compare_stored
from gate.report import build_report
from gate.scope import resolve_scope
from pilots.lib.window import today
from pilots.models import Change, Installation
from pilots.records.files import import_records
from pilots.sync import operations
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.github.review_threads import start_thread
from tests.support.live import CARD, ago, card_source

SCOPE = {"installations": [1], "since": today() - timedelta(7)}
ANN = 201


@pytest.fixture
def pull(db, github):
    """Merged, with a card, its reviewer's vote and a finding that was acted on."""
    rows.load(rows.installation(), card_source())
    repository, bot = github.team().repository(), github.bot("lint")
    pull, ann = repository.pull(1, at=ago(days=5)), repository.member("ann", id=ANN)
    pull.review(ann, at=ago(days=5))
    pull.comment(bot, CARD, ago(days=5)).react(ann, "+1", ago(days=4))
    start_thread(pull, bot, "This leaks").is_outdated = True
    pull.merge(ago(days=4))
    return pull


@pytest.fixture
def before_and_after(graft):
    def both(report):
        before = report()
        text = graft("graft_export", "--installation", 1).out
        Installation.objects.all().delete()
        import_records(io.BytesIO(text.encode()), "export")
        return before, report()

    return both


def sync():
    operations.perform(operations.sync, 1)


def compared():
    return compare_stored(resolve_compare_scope(**SCOPE))


@pytest.mark.parametrize(("allowed", "missing"), [([ANN], []), ([], ["roles_unknown"])])
def test_an_allow_list_still_stands_in_for_a_role(github, pull, before_and_after, allowed, missing):
    github.fail(Reply(403, {"message": "Forbidden"}), when="/permission")
    sync()

    for report in before_and_after(lambda: build_report(resolve_scope(**SCOPE, allowed=allowed))):
        assert [gap.code for gap in report.missing] == missing
        assert report.accuracy.n == len(allowed)


def test_a_comparison_still_does_not_wait_for_a_sweep(pull, before_and_after):
    sync()
    Change.objects.update(polled_at=ago(days=3))
    before, after = before_and_after(compared)

    assert (after, after.incomplete) == (before, [])
    assert build_report(resolve_scope(**SCOPE)).provisional


def test_a_bot_with_no_account_is_still_not_ranked_as_silent(pull, before_and_after):
    sync()
    rows.load(rows.bot("reporter"), rows.card(bot="reporter"))
    before, after = before_and_after(compared)

    assert [bot.name for bot in after.bots] == ["lint"]
    assert after == before
