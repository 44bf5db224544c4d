"""Every weight and threshold that the investigator scores with.

Run `make score` before and after changing one. Limits on memory and time are not here: they are
the `MAX_` constants of the modules that they protect.
"""

from incidents.replay.investigators.evidence.timestamps import DAY, HOUR, MINUTE

# Symptoms. A log pattern's weight is a product, scaled so that the leading symptom has 1.
INFO_WEIGHT = 0.12
WARNING_WEIGHT = 0.45
ERROR_WEIGHT = 1.0
MAX_COUNTED_ENTRIES = 100
PER_ALERT_WORD = 0.5
MAX_ALERT_WORDS = 3
WITH_TRACEBACK = 1.5
HOUSEKEEPING = 0.2
CHRONIC = 0.08
"""For a pattern that is spread over the whole log."""
NOT_NEW = 0.15
PER_QUIET_SHARE = 0.5
"""Added to `NOT_NEW`, times the share of the log that comes before the pattern."""
CHRONIC_QUIET_SHARE = 0.3
CHRONIC_LOG_LENGTH = 10 * MINUTE
NEAR_ALERT = 15 * MINUTE
NEAR_ALERT_SHARE = 0.1
"""A symptom's weight halves at `NEAR_ALERT`, or at this share of the log if that is longer."""
ALERT_OUTSIDE_LOGS = HOUR
QUIET_LOOKBACK = 6 * HOUR
UBIQUITOUS_SHARE = 0.6
UBIQUITOUS_MIN_PATTERNS = 4

# Which symptoms count, by weight.
ANY_SYMPTOM = 0.1
MAIN_SYMPTOM = 0.3
STRONG_SYMPTOM = 0.5
LEADING_SYMPTOM = 0.6
ONSET_SPREAD = 15 * MINUTE

# Bursts, in units of log-likelihood ratio.
SURPRISING = 5.0
SURPRISING_NEAR_ALERT = 2.5
SURPRISING_IF_OCCASIONAL = 7.5
LATER_START_MARGIN = 2
"""How much better a later start must fit than an earlier one."""
BURST_RATE_RATIO = 3
BURST_MIN_SHARE = 0.02
ALERT_LEAD = 5 * MINUTE
ALERT_LAG = 30 * MINUTE
"""An alert is expected from `ALERT_LEAD` before its trouble to this long after it."""

# How many entries make a symptom more than chance.
A_FEW = 2
SEVERAL = 3
MANY = 20

# Hints. Frames and search words weigh from 0 to 1.
DEPTH_DECAY = 0.35
CALLED_LATER = 0.4
MENTIONED_FILE = 0.5
MESSAGE_SOURCE = 0.7
MAX_MESSAGE_SOURCES = 4
MIN_MESSAGE_LENGTH = 12
OLD_SYMPTOM_WORD = 0.3
ROUTINE_WORD = 0.4
TRACEBACK_WORD = 0.15
FRAME_LINE_WORD = 0.6
ALERT_WORD = 0.6
NOTE_WORD = 0.8
COINCIDENT_WORD = 0.6
BM25_K1 = 1.2
BM25_B = 0.75

# Files. A score is a sum of log-odds: one point more makes a file about three times as likely.
FILE_IN_FRAMES = {"in_frame": 1.3, "innermost": 0.75}
CHANGE_IN_FRAMES = {
    "function_ran": 2.0,
    "line_ran": 0.6,  # a frame's own line changed
    "function_called": 1.9,  # a frame's function uses the changed one
    "named_by_error": 1.0,  # the error's message quotes a name that the change touched
}
FILE_WORDS = {
    "words_in_path": 1.2,
    "words_in_commit": 0.35,
    "words_in_function": 0.3,
    "words_in_file": 0.12,
}
CHANGE_SIZE = {
    "changed": 0.6,
    "logic": 0.65,  # times the log of the changed branches, comparisons and regular expressions
    "commits": 0.25,
}
TRACED_WORDS_CAP = 2.5
TRACED_SIZE_CAP = 1.5
"""With a traceback, all files' points are scaled down until the best has at most these."""
UNTRACED_FILE = 0.45
"""The share of those points that a file keeps if nothing ties it to the traceback."""
EARLIER_DEPLOY = 0.4
NOT_CODE_FILE = 0.3
RIVAL_GAP = 3.5
RIVAL_SHARE = 0.5
"""A file is cited only within `RIVAL_GAP` of the first, and with this share of its score."""
NEAR_TIE = 1.0

# Timing.
CLOCK_SLACK = 2 * MINUTE
CLOSENESS = [(-CLOCK_SLACK, 0), (HOUR, 1), (6 * HOUR, 0.8), (26 * HOUR, 0.55), (3 * DAY, 0.2)]
"""What a change counts for, by the first limit that its lead on the onset is under."""
RIGHT_AFTER_DEPLOY = 8 * MINUTE
RIGHT_AFTER_SETTING = 10 * MINUTE
COINCIDENT_BEFORE = 15 * MINUTE
COINCIDENT_AFTER = 5 * MINUTE
CURRENT = 12 * HOUR

# Hypotheses compete in points: 1 is a hint, and a recent deploy that fits the errors earns 4.
ENOUGH = 2.0
SYMPTOM_FLOOR = 0.25
"""A fault's points are scaled by its symptom's weight plus this, up to 1."""

# The code is at fault.
UNDATED_DEPLOY = 0.6
GUESSED_DEPLOY = 0.3
"""These two stand in for the closeness of a deploy that has no time."""
RECENT_DEPLOY = 0.5
DEPLOY = 2.0
DEPLOY_WORDING = 0.2
MAX_DEPLOY_WORDING = 3
DEPLOY_TRACE = 0.1
DEPLOY_TRACE_IF_CLOSE = 0.25
MAX_DEPLOY_TRACE = 4
FOLLOWS_DEPLOY = 0.4
WORKED_BEFORE = 0.8
TRACED = 0.3
UNTRACED = 0.4
TIMING_ONLY_FACTOR = 0.5
PROGRAMMING_ERROR = 0.7
CIRCUMSTANTIAL_CAP = 3.25
"""For a deploy that ran well at first. It does not apply to a programming error."""
CERTAIN_FAULT_CAP = 3.5
LATER_SETTING_FACTOR = 0.55
ADDED_ADDRESS = 5.5
# The least score for matching words that a file needs when there is no traceback.
WORDING_ALONE = 1.5
WORDING_IF_DESCRIBED = 0.6
WORDING_IF_LOST = 2.5
WORDING_IF_LOST_BUT_REPEATED = 1.0

# Infrastructure and vendors.
CERTAIN_FAULT = 5.0
POSSIBLE_FAULT = 3.3
OLD_FAULT_FACTOR = 0.55
OLD_FREQUENT_FAULT_FACTOR = 0.9
FAULT_AFTER_DEPLOY = -0.5
FAULT_CONFIRMED = 0.6
CERTAIN_FAULT_IN_NOTES = 3.4
POSSIBLE_FAULT_IN_NOTES = 2.4
PLATFORM_ERROR = 3.3
FAULT_AT_VENDOR = 0.7
FAULT_WITH_OUTAGE = 2.0
TIMELY_OUTAGE = 3.4
UNTIMELY_OUTAGE = 1.9
OUTAGE_NAMED_IN_ERRORS = 1.2
TIMELY = 45 * MINUTE
RESOLVED_BEFORE = 15 * MINUTE

# Settings.
NEW_SETTING_ERROR = 3.4
OLD_SETTING_ERROR = 1.8
UNDATED_SETTING = 0.55
SETTING_CHANGE = 2.2
PER_SETTING_WORD = 1.1
MAX_SETTING_WORDS = 2
SETTING_ECHOED = 2.8
SETTING_WITH_ERROR = 1.5
FOLLOWS_SETTING = 0.6

# Data.
DATA_ERROR = 2.3
DATA_ERROR_IN_RECORD = 3.2
DATA_ERROR_AFTER_DEPLOY = -0.8
DATA_NOTE_ALONE = 1.7
STUCK_RECORD_ALONE = 1.4
DATA_NOTE = 1.2
STUCK_RECORD = 0.8

# No action is needed.
MAINTENANCE = 7.5
MAINTENANCE_WITH_BUG = 3.0
FALSE_ALARM = 5.0
FALSE_ALARM_WITH_ERRORS = 2.1
MIN_WINDOW = 5 * MINUTE
WINDOW_SLACK = 10 * MINUTE
DAY_SLACK = 2 * HOUR
ANNOUNCED_LATE = HOUR
OPEN_WINDOW = 3 * HOUR
"""How long work is taken to last when its notice gives no end."""
