"""`convert`, `compare`, SQL and the report, as functions that both command lines call."""
