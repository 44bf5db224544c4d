"""Importing these modules registers their record types."""

from pilots.records import changes, evidence, spend, teams  # noqa: F401
