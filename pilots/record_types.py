"""Importing these modules registers their record types."""

from pilots.records import cards, changes, spend, teams  # noqa: F401
