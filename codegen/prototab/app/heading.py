"""What an output for people says of its inputs, above the tables."""

from collections.abc import Sequence
from typing import NamedTuple


class Verdict(NamedTuple):
    """Of a gate."""

    passed: bool
    summary: str
    reasons: Sequence[str] = ()


class Heading(NamedTuple):
    title: str
    subtitle: str
    doc: str = ""
    message: str = ""
    """The full name of the message that was read."""
    inputs: Sequence[tuple[str, str]] = ()
    """The name and the path of each, where they are not the files of the tables."""
    verdict: Verdict | None = None
    warnings: Sequence[str] = ()
    """Those that the terminal gets only after the output is written."""
