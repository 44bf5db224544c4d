"""Keeps the stored teams, pull requests, cards and votes in step with GitHub."""
