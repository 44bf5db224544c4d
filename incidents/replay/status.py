"""The status of a replayed incident."""

from pilots.lib.database import Choice


class Status(Choice):
    MATCHED = "matched"
    MISSED = "missed"
    NO_REPORT = "no_report"
    NOT_RUN = "not_run"


def describe_status(status: Status, *, outcome_only: bool, matches: int, attempts: int) -> str:
    """The status in words, such as `matched (outcome only)` or `missed (matched 1 of 3)`."""
    words = status.value.replace("_", " ")
    if 0 < matches < attempts:
        return f"{words} (matched {matches} of {attempts})"
    return f"{words} (outcome only)" if outcome_only else words
