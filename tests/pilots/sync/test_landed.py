"""Pull requests that a queue lands and then closes have no merge time on GitHub."""

from pilots.models import Change
from tests.support.github.timelines import close_by, reopen
from tests.support.live import ago


def test_one_that_a_commit_closed_is_merged(api, sync):
    landed, replaced, abandoned, reopened = (api.pull(at=ago(hours=9)) for _ in range(4))
    close_by(landed, ago(hours=2))
    close_by(replaced, ago(hours=2), "PullRequest")
    for pull in (abandoned, reopened):
        close_by(pull, ago(hours=3))
        reopen(pull, ago(hours=2))
    abandoned.close(ago(hours=1))
    sync()

    merges = Change.objects.order_by("number").values_list("merged_at", flat=True)
    assert list(merges) == [landed.closed_at, None, None, None]


def test_a_sweep_does_not_take_it_for_out_of_date(pull, card, sync, sweep):
    close_by(pull, ago(hours=2))
    sync()
    sweep()
    assert Change.objects.get().read_due_at is None
