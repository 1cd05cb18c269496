"""Tables and traces in each format."""
