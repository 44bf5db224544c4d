"""The status of a replayed incident, and the kinds of miss."""

from pilots.lib.database import Choice

NO_SANDBOX = "The command ran with no sandbox, so it could have read the answers."


class Status(Choice):
    MATCHED = "matched"
    MISSED = "missed"
    NO_REPORT = "no_report"
    NOT_RUN = "not_run"


class MissKind(Choice):
    """Why an incident did not match, in words that give no answer away."""

    WRONG_OUTCOME = "wrong_outcome", "Wrong outcome"
    WRONG_CLASS = "wrong_class", "Wrong class of cause"
    FILE_MISSING = "file_missing", "Did not name the file at fault"
    FILE_TOO_LATE = "file_too_late", "Named the file at fault too far down its list"
    INNOCENT_FILE = "innocent_file", "Blamed an innocent file"
    SETTLES_MISSING = "settles_missing", "Did not say what would settle it"
    NO_ACTION_MISSING = "no_action_missing", "Did not say why nothing needed doing"
    NO_VALID_REPORT = "no_valid_report", "Filed no valid report"
    TIMED_OUT = "timed_out", "Ran out of time"
    NOT_STARTED = "not_started", "The investigator could not be started or reached"
    REVISION_TOO_LATE = "revision_too_late", "The revision is later than the incident"
    BAD_INCIDENT = "bad_incident", "The incident’s files or revision could not be used"


def describe_status(status: Status, *, outcome_only: bool, matches: int, attempts: int) -> str:
    """The status in words, such as `matched (outcome only)` or `missed (matched 1 of 3)`."""
    words = status.value.replace("_", " ")
    if 0 < matches < attempts:
        return f"{words} (matched {matches} of {attempts})"
    return f"{words} (outcome only)" if outcome_only else words
