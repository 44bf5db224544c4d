"""A read-only GitHub client. It returns typed values, and imports no Django model."""
