"""A spec from a schema, and the message from a file."""
