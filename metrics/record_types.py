"""Importing this module registers the record types of working hours and review-time runs."""

from metrics.review_time import records  # noqa: F401
