"""The admin site. Only `graft.urls` imports it, which keeps commands quick to start."""
