from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from gate.document import DayOfVotes
from graft.console import charts

DAY = date(2026, 11, 1)


def days(*scores):
    return [
        DayOfVotes(day=DAY + timedelta(n), up=up, down=down) for n, (up, down) in enumerate(scores)
    ]


def test_the_trend_is_cumulative_and_starts_at_five_votes():
    trend = charts.trend(days((1, 0), (99, 0), (80, 20)))
    assert [zone.title.partition(" (")[0] for zone in trend.zones] == [
        "By 2 Nov: 100.0% of 100 votes",
        "By 3 Nov: 90.0% of 200 votes",
    ]
    assert trend.end == (100, trend.target)


def test_one_day_is_no_trend():
    assert charts.trend(days((50, 1))) is None


@given(st.floats(0, 1))
def test_an_accuracy_scale_holds_the_value_and_the_target(value):
    scale = charts.accuracy_scale([value])
    ticks = charts.accuracy_ticks(scale)
    assert scale.low <= min(value + 1e-9, charts.TARGET)
    assert (ticks[0].at, ticks[-1].at) == (0, 100)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 10**6)), min_size=1, max_size=30))
def test_columns_stay_inside_the_plot(stacks):
    values = {DAY + timedelta(n): stack for n, stack in enumerate(stacks)}
    chart = charts.columns("Cards", ["a", "b"], values)
    for column in chart.columns:
        assert 0 <= column.x <= 100 - chart.width
        assert all(0 <= block.y <= block.y + block.height <= 100.02 for block in column.blocks)
