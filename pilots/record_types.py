"""Importing these modules registers their record types."""

from pilots.records import bots, cards, changes, findings, imports, spend, teams  # noqa: F401
