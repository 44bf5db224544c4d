"""Findings: the review threads that bots and people start, and what became of each."""
