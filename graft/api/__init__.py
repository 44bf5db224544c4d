"""The REST API. A route parses, calls one operation and presents."""
