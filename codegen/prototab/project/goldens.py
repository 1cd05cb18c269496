"""Where a project keeps the expected output of its examples."""

import re

GOLDENS = "goldens"


def golden_path(tool: str, example: str) -> str:
    # A tool's name is any text, and may hold a slash or be all dots.
    folder = re.sub(r"^\.|[\\/:*?\"<>|]", lambda found: f"%{ord(found[0]):02X}", tool)
    return f"{GOLDENS}/{folder}/{example}.json"
