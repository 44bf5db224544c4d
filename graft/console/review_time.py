"""Template context for shadow against baseline, on the gate's page and on a run's."""

from collections.abc import Mapping

from gate.wording import review_time
from metrics.review_time.comparison import AGENT_TARGET, PeriodComparison, TargetStatus

TONES = {TargetStatus.MET: "good", TargetStatus.MISSED: "bad"}


class ReviewTimeView:
    def __init__(self, groups: Mapping[str, PeriodComparison], status: TargetStatus) -> None:
        self.rows = list(review_time.rows(groups))
        self.longest = max((bar.minutes for row in self.rows for bar in row.medians), default=0)
        self.fewer_approved = review_time.fewer_approved(groups)
        self.target = review_time.target(AGENT_TARGET)
        self.status = review_time.TARGET_STATUS[status]
        self.tone = TONES.get(status, "wait")
