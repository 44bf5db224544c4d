"""Shadow against baseline, as the gate's page and a run's page draw it."""

from collections.abc import Mapping

from gate import review_times
from metrics.review_time.comparison import PeriodComparison, TargetStatus

TONES = {TargetStatus.MET: "good", TargetStatus.MISSED: "bad"}


class ReviewTimeView:
    def __init__(self, groups: Mapping[str, PeriodComparison], standing: TargetStatus) -> None:
        self.rows = list(review_times.rows(groups))
        self.longest = max((bar.minutes for row in self.rows for bar in row.medians), default=0)
        self.fewer_approved = any(group.fewer_approved for group in groups.values())
        self.standing = review_times.STANDINGS[standing]
        self.tone = TONES.get(standing, "wait")
