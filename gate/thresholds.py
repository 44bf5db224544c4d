"""The numbers of the gate's rule. The rule, its messages and the pages all take them from here."""

TARGET_PERCENT = 90
LOWER_BOUND_PERCENT = 85
COVERAGE_PERCENT = 98
EARLY_FAIL_VOTES = 50
POINT_ESTIMATE_VOTES = 400
MIN_VOTES = 150
MIN_PRS = 50
MIN_VOTERS = 6
MIN_TEAMS = 2
MIN_TEAM_VOTES = 40
MIN_DAYS = 14
