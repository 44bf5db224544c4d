"""The admin site. `graft.urls` loads it, so that no command has to."""
