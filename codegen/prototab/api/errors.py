"""The errors that Python's callers get."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from prototab.app.console import cause_of
from prototab.runtime.errors import ConversionError
from prototab.schemas.diagnostics import Diagnostic, UserError


class SpecError(ValueError):
    """A fault in a schema, a spec or a project's settings, or in how they are named."""

    __module__ = "prototab"


class MissingFile(ConversionError, FileNotFoundError):
    pass


@contextmanager
def public_errors() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise SpecError("\n".join(map(text_of, error.diagnostics))) from None
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        raise (MissingFile if missing else ConversionError)(cause_of(error)) from None
    except ValueError as error:
        raise ConversionError(_in_python(str(error))) from error.__cause__


def text_of(diagnostic: Diagnostic) -> str:
    place = f"{diagnostic.position}: " if diagnostic.position else ""
    return _in_python(place + "; ".join(filter(None, (diagnostic.message, diagnostic.hint))))


def _in_python(text: str) -> str:
    """Advice names the options of the command line."""
    text = re.sub(r"--schema-id ([\w-]+)=([\w.]+)", r'schema_ids={"\1": "\2"}', text)
    options = r"(?<!\S)--(schema|message|spec|tool|shape|from-column)\b"
    return re.sub(options, lambda found: found[1].replace("-", "_") + "=", text)
