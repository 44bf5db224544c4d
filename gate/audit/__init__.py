"""Audits: people grade a random sample of findings, without knowing the bot or the outcome."""
