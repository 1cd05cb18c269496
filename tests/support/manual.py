"""The code blocks of the README and of docs/."""

import re

from support.projects import REPOSITORY


def blocks(page):
    """The language and the text of each block. `page` is relative to the repository."""
    text = (REPOSITORY / page).read_text("utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def examples(page, language):
    return [text for found, text in blocks(page) if found == language]
