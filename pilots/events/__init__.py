"""The events that a bot reports. They are untrusted, because the bot gains from a PASS."""
