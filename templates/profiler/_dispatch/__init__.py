"""The parts of `raw_to_tool_data` and of the commands that use a backend. It is private."""
