"""Type-checks expressions, and lowers them to Python that no data can crash."""
