"""The whole input is one record."""

from ..content import Content
from ..parts import Parts


def split(content: Content) -> Parts:
    yield [content.whole()]
