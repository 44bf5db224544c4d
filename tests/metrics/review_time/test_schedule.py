from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from metrics.review_time.schedule import DAY, Schedule, parse_schedule, parse_zone
from pilots.lib.errors import UsageError

HOUR = timedelta(hours=1)
QUARTER = timedelta(minutes=15)
ZONES = ["UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"]


def hours_worked(schedule, start, end):
    moments = map(datetime.fromisoformat, (start, end))
    return parse_schedule(schedule).worked(*moments) / HOUR


@st.composite
def schedules(draw):
    opens = draw(st.integers(0, 95))
    length = draw(st.integers(1, 95 if opens else 96))
    return Schedule(
        days=draw(st.frozensets(st.integers(0, 6), min_size=1)),
        opens=opens * QUARTER,
        closes=(opens + length) * QUARTER,
        zone=parse_zone(draw(st.sampled_from(ZONES))),
        holidays=draw(st.frozensets(st.dates(date(2026, 3, 25), date(2026, 4, 10)), max_size=3)),
    )


# Three of the zones change their clocks in these two weeks.
spring = st.integers(0, 14 * 96).map(lambda n: datetime(2026, 3, 26, tzinfo=UTC) + n * QUARTER)


def test_friday_evening_to_monday_morning_is_two_hours():
    assert hours_worked("Mon-Fri 9-18 UTC", "2026-11-06T17:00Z", "2026-11-09T10:00Z") == 2


def test_hours_are_those_of_the_time_zone():
    assert hours_worked("Mon-Fri 9-18 Asia/Tokyo", "2026-11-08T23:00Z", "2026-11-09T03:00Z") == 3


def test_a_holiday_is_not_worked():
    schedule = "Mon-Fri 9-18 UTC except 2026-11-09"
    assert hours_worked(schedule, "2026-11-06T17:00Z", "2026-11-10T10:00Z") == 2


def test_the_working_day_follows_daylight_saving():
    schedule = "Mon-Fri 9-18 Europe/Berlin"
    assert hours_worked(schedule, "2026-03-27T17:00+01:00", "2026-03-30T10:00+02:00") == 2


@pytest.mark.parametrize(("month", "hours"), [("03", 23), ("10", 25)])
def test_the_day_on_which_clocks_change_has_its_real_length(month, hours):
    start, end = f"2026-{month}-24T00:00Z", f"2026-{month}-31T00:00Z"
    assert hours_worked("Sun 0-24 Europe/Berlin", start, end) == hours


def test_a_night_shift_belongs_to_the_day_it_starts():
    assert hours_worked("Fri 22:00-06:00 UTC", "2026-11-06T00:00Z", "2026-11-08T00:00Z") == 8


def test_shifts_pushed_together_by_a_skipped_hour_count_no_time_twice():
    schedule = "Mon-Sun 03:00-02:30 Europe/Berlin"
    assert hours_worked(schedule, "2026-03-29T00:00Z", "2026-03-29T04:00Z") == 4


@given(schedules(), spring, spring, spring)
def test_working_time_adds_up_and_fits_in_the_elapsed_time(schedule, a, b, c):
    a, b, c = sorted([a, b, c])
    assert schedule.worked(a, b) + schedule.worked(b, c) == schedule.worked(a, c)
    assert timedelta() <= schedule.worked(a, c) <= c - a


@settings(max_examples=40)
@given(schedules(), spring, spring)
def test_it_agrees_with_looking_at_the_wall_clock_every_quarter_hour(schedule, a, b):
    # Clocks change in the small hours, where a time on the wall can mean two moments or none.
    assume(all(4 * HOUR <= end % DAY < 23 * HOUR for end in (schedule.opens, schedule.closes)))

    def at_work(moment):
        local = moment.astimezone(schedule.zone)
        since_midnight = timedelta(hours=local.hour, minutes=local.minute)
        return any(
            day.weekday() in schedule.days
            and day not in schedule.holidays
            and schedule.opens <= clock < schedule.closes
            for day, clock in [
                (local.date(), since_midnight),
                (local.date() - DAY, since_midnight + DAY),
            ]
        )

    a, b = sorted([a, b])
    seen = sum(at_work(a + n * QUARTER) for n in range((b - a) // QUARTER)) * QUARTER
    assert schedule.worked(a, b) == seen


@given(schedules())
def test_a_schedule_reads_back_from_its_own_text(schedule):
    assert parse_schedule(str(schedule)) == schedule


@pytest.mark.parametrize(
    "text",
    [
        "mon-fri 9-18 europe/berlin EXCEPT 2026-12-26,2026-12-25",
        " Monday – Friday  9:00 – 18:00\tEurope/Berlin except\r\n2026-12-25\r\n2026-12-26\r\n",
        "Fri, Mon, Tues, Wed, Thurs 09-18 Europe/Berlin except 2026-12-25 2026-12-26 2026-12-25",
    ],
)
def test_equal_schedules_have_one_spelling(text):
    spelling = "Mon-Fri 09:00-18:00 Europe/Berlin except 2026-12-25 2026-12-26"
    assert str(parse_schedule(text)) == spelling


def test_a_week_may_start_on_sunday():
    assert parse_schedule("Sun-Thu 8-17 Asia/Jerusalem").days == {6, 0, 1, 2, 3}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "days, hours and a time zone"),
        ("Mon-Fri 9-18", "days, hours and a time zone"),
        ("Mon-Fry 9-18 UTC", "'Fry' is not a day"),
        ("Mon-Fri 9-5 UTC", "24-hour clock"),
        ("Mon-Fri 9-25 UTC", "is not hours"),
        ("Mon-Fri 09:00-09:00 UTC", "is not hours"),
        ("Mon-Fri 9-18 Europe/Nowhere", "is not a time zone"),
        ("Mon-Fri 9-18 localtime", "is not a time zone"),
        ("Mon-Fri 9-18 UTC except 25.12.2026", "YYYY-MM-DD"),
        ("Mon-Fri 9-18 UTC except" + " 2026-12-25" * 1001, "limit of 1,000"),
        ("Mon " * 6000, "limit of 20,000"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_schedule(text)
