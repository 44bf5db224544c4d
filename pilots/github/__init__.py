"""A client that can only read GitHub. It returns typed values, and knows no model."""
