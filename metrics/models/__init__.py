from metrics.models.counts import DailyCounts
from metrics.models.review_time import ReviewTimePR, ReviewTimeRun, WorkingHours

__all__ = ["DailyCounts", "ReviewTimePR", "ReviewTimeRun", "WorkingHours"]
