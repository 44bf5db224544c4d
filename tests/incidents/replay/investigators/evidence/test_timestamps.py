from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay.investigators.evidence.timestamps import (
    DAY,
    HOUR,
    find_clocks,
    find_days,
    find_time,
)
from tests.support.evidence import NOON

SECONDS = st.integers(1_100_000_000, 1_999_999_999)
NEAR = NOON.timestamp()


@given(
    SECONDS,
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%SZ",
            "%Y-%m-%d %H:%M:%S,123",
            "%Y/%m/%d %H:%M:%S",
            "%b %e %H:%M:%S",
            "%a %b %d %H:%M:%S %Y",
            "%b %d, %Y %I:%M:%S %p",
            "%d-%b-%Y %H:%M:%S.123",
            "%m/%d/%Y %H:%M:%S",
            "%d.%m.%Y %H:%M:%S",
            "E%m%d %H:%M:%S.123456",
            "[%H:%M:%S]",
        ]
    ),
    st.integers(-11 * HOUR, 11 * HOUR),
)
def test_a_printed_time_is_read_back(seconds, form, off):
    line = f"{datetime.fromtimestamp(seconds, UTC):{form}} request 17 served"
    assert find_time(line, seconds + off) == seconds


@given(SECONDS, st.sampled_from([-480, -210, 0, 60, 330, 345, 840]))
def test_an_offset_is_applied(seconds, minutes):
    time = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=minutes)))
    assert find_time(time.isoformat(), NEAR) == seconds
    assert find_time(f'10.0.0.1 - - [{time:%d/%b/%Y:%H:%M:%S %z}] "GET /"', NEAR) == seconds


@given(SECONDS, st.sampled_from(["ts={}.25", "time={}000", '"timestamp": {}000000000']))
def test_an_epoch_is_read_in_any_unit(seconds, form):
    assert find_time(form.format(seconds), NEAR) == seconds


@given(st.lists(st.sampled_from([*"0139:-/+. TZ", "2026", "02", "31", "99", "Feb", "PM", "٣"])))
def test_anything_like_a_time_is_a_plausible_time_or_none(pieces):
    text = "".join(pieces)
    times = [find_time(text, NEAR) or NEAR, *find_days(text, NEAR), *find_clocks(text, NEAR)]
    assert all(6e8 < time < 8e9 for time in times)


@pytest.mark.parametrize("text", ["2026-02-30 10:00", "0001-01-01T00:00:00Z", "order 1770000000"])
def test_what_is_no_time_is_not_one(text):
    assert find_time(text, NEAR) is None


def test_a_missing_year_is_the_nearest():
    new_year = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
    assert find_time("Dec 31 00:00:00 host", new_year) == new_year - DAY


def test_a_range_is_two_times_and_not_an_offset():
    assert list(find_clocks("from 11:00-13:00", NEAR)) == [NEAR - HOUR, NEAR + HOUR]
