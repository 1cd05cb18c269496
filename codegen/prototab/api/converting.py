"""Finds the converter for `prototab convert`, and compiles it unless it is in the cache."""

import hashlib
import importlib
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.api import cache
from prototab.infer.samples import Samples
from prototab.runtime.registry import Registry
from prototab.schemas.diagnostics import fault
from prototab.schemas.messages import Schemas, listed


class Question(NamedTuple):
    message: str | None
    framing: str | None
    table: str | None
    hex_fields: Sequence[str]


def tools_for(
    schemas: Schemas, samples: Samples, question: Question, note: Callable[[str], None]
) -> Registry:
    """A registry of one tool."""
    from prototab.infer.message import is_stream

    if question.message:
        message = schemas.message(question.message)
    else:
        message = _detected(schemas, samples, question.framing, note)
    stream = (
        question.framing not in (None, "single")
        or samples.has_unseen
        or any(is_stream(message, sample, question.framing) for sample in samples)
    )
    key = cache.key(schemas.key, message.full_name, stream, question.table, question.hex_fields)
    package = f"prototab_{key}"
    if entry := cache.find(f"{package}.zip"):
        path = entry[0]
    else:
        from prototab.api.compiling import zipped_package
        from prototab.infer.specs import spec_text

        spec = spec_text(message, stream, "*", lambda name: question.table in (None, name))
        zipped = zipped_package(schemas, message, package, spec, question.hex_fields)
        path = cache.store(f"{package}.zip", zipped)
    # It stays on the path, for the workers.
    sys.path.append(str(path))
    tools: Registry = importlib.import_module(package).TOOLS
    return tools


def _detected(
    schemas: Schemas, samples: Samples, framing: str | None, note: Callable[[str], None]
) -> Descriptor:
    """The first file with any content decides."""
    from prototab.infer.message import fitting_message

    if len(schemas.messages) == 1:
        return schemas.messages[0]
    if not schemas.messages:
        raise fault(None, "the schema has no messages")
    sample = next((sample for sample in samples if sample.data.strip()), None)
    if sample is None:
        if samples.problem:
            raise fault(None, samples.problem)
        hint = f"name it with --message: {listed([each.full_name for each in schemas.messages])}"
        raise fault(None, "the input is empty, so it tells no message", hint)
    name = cache.key("message", schemas.key, framing, hashlib.sha256(sample.data).hexdigest())
    if entry := cache.find(name):
        names = entry[1].decode().split()
    else:
        best, alike = fitting_message(schemas.messages, sample, framing)
        names = [message.full_name for message in (best, *alike)]
        cache.store(name, " ".join(names).encode())
    others = f"; {listed(names[1:])} would give the same" if names[1:] else ""
    note(f"read as {names[0]}{others}")
    return schemas.message(names[0])
