"""What the expressions of specs call. None of it raises on any data."""
