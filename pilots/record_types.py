"""Importing these modules registers their record types."""

from pilots.records import cards, changes, imports, spend, teams  # noqa: F401
