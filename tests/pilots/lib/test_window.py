from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.lib.errors import UsageError
from pilots.lib.ids import MAX_ID, parse_id
from pilots.lib.window import Window, parse_day, parse_moment, parse_time


def test_a_window_includes_its_start_and_not_its_end():
    window = Window(date(2026, 2, 27), date(2026, 3, 1))
    assert list(window.dates()) == [date(2026, 2, 27), date(2026, 2, 28)]
    assert window.start in window
    assert window.end not in window


@pytest.mark.parametrize("text", ["20261101", "2026-W44-7", "2026-02-30", "0001-01-01", ""])
def test_only_one_spelling_of_a_date_is_taken(text):
    with pytest.raises(UsageError):
        parse_day(text)


def test_a_time_needs_a_zone_unless_it_is_a_bare_date():
    assert parse_time(" 2026-11-01 ") == datetime(2026, 11, 1, tzinfo=UTC)
    assert parse_time("2026-11-01t09:30z") == datetime(2026, 11, 1, 9, 30, tzinfo=UTC)
    with pytest.raises(UsageError, match="no time zone"):
        parse_time("2026-11-01T09:30")


zones = st.integers(-14 * 60, 14 * 60).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@given(st.datetimes(timezones=zones).filter(lambda moment: 1970 < moment.year < 2999))
def test_any_time_reads_back_as_the_same_instant(moment):
    assert parse_moment(moment.isoformat()) == moment


@given(st.text(max_size=30) | st.from_regex(r"[0-9]{1,25}|[0-9T:Z+\-]{8,30}", fullmatch=True))
def test_any_text_is_read_or_refused_by_name(text):
    for parse, kind in ((parse_day, date), (parse_time, datetime), (parse_id, int)):
        try:
            value = parse(text)
        except UsageError as error:
            value = error
        assert isinstance(value, kind | UsageError)


@pytest.mark.parametrize("text", ["0", "-1", "1_000", "1e3", "٣", str(MAX_ID + 1)])
def test_an_id_is_plain_digits_that_a_column_can_hold(text):
    with pytest.raises(UsageError):
        parse_id(text)
