"""The error that converters raise, and how they warn."""

import sys
import warnings


class ConversionError(ValueError):
    """The input cannot be converted. The message names the tool and the cause."""


class Note(str):
    """A warning of what was asked for, which the command line calls a note."""


class ValueWarning(UserWarning):
    """A cell does not show its value as the input has it."""


def warn_caller(text: str, category: type[Warning] = UserWarning) -> None:
    """The warning points at the first line outside this package."""
    package = __name__.removesuffix(".runtime.errors").removesuffix("._runtime")
    frame, level = sys._getframe(), 1
    while frame.f_back and f"{frame.f_globals.get('__name__')}.".startswith(f"{package}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, category, stacklevel=level)
