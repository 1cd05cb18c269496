"""The messages that a file is of: from the schema given, the project here, or a tool on offer."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from google.protobuf.descriptor import Descriptor

from prototab.api.assigning import assign
from prototab.api.offers import installed_packages, known_formats
from prototab.api.schemas import load_schema
from prototab.api.tools import Choice, as_faults
from prototab.infer import formats
from prototab.infer.message import infer
from prototab.infer.samples import Sample, Samples
from prototab.project.settings import is_project
from prototab.runtime.errors import ConversionError
from prototab.runtime.inputs import Inferred, choice
from prototab.runtime.inputs.choice import Question
from prototab.runtime.inputs.content import Content
from prototab.runtime.inputs.field_names import folded_names
from prototab.runtime.inputs.layers import Layers
from prototab.schemas.messages import Schemas, listed


class Fit(NamedTuple):
    messages: Sequence[Descriptor]
    layers: Layers
    schema_ids: Mapping[str, str] = {}
    tools: Sequence[str] = ()
    hex_fields: Sequence[str] = ()

    @property
    def inferred(self) -> Inferred:
        """For reading one of the messages, and passing over the others."""
        others = {message.full_name: folded_names(message) for message in self.messages}
        return Inferred(is_named=True, others=others)


def fit_of(
    given: Choice, samples: Samples, sample: Sample, note: Callable[[str], None]
) -> Fit | None:
    """None if no schema fits. `sample` is that of the one input of `samples`."""
    if given.schema or given.message:
        with as_faults():
            schemas = load_schema(given.schema)[0]
        for warning in schemas.warnings:
            note(warning)
        try:
            return _in_schema(schemas, given, sample)
        except ValueError as error:
            note(f"the schema is not used: {error}")
            return None
    if is_project(Path()):
        with suppress(ValueError):
            schemas = load_schema(())[0]
            if formats.is_accounted_for(sample, schemas.messages):
                return _in_schema(schemas, given, sample)
    with suppress(ValueError):
        return _on_offer(samples, sample, given.framing) if not samples.are_records else None
    return None


def _in_schema(schemas: Schemas, given: Choice, sample: Sample) -> Fit:
    named = schemas.message(given.message) if given.message else None
    ids = {id_.lower(): schemas.message(name).full_name for id_, name in given.schema_ids.items()}
    if not (found := schemas.messages and infer(schemas, [sample], named, given.framing, ids)):
        raise ConversionError("the input has none of its fields")
    layers = _layers(found.messages, sample, given.framing)
    return Fit(found.messages, layers, {**ids, **found.schema_ids}, (), schemas.hex_fields)


def _on_offer(samples: Samples, sample: Sample, framing: str | None) -> Fit:
    offers = assign(samples, None, lambda _: None).offers
    sources = [*known_formats(), *installed_packages()[0]]
    own = (each for each in sources if any(offer in offers for offer in each.offers))
    messages = [c.message for source in own for c in source.candidates if c.offer in offers]
    if not messages:
        raise ConversionError("its tool reads it with a helper")
    layers = _layers(messages, sample, framing or offers[0].framing)
    return Fit(messages, layers, tools=[offer.name for offer in offers])


def _layers(messages: Sequence[Descriptor], sample: Sample, framing: str | None) -> Layers:
    """A damaged file still fits, if the messages explain a good part of it."""
    question = Question(messages, framing, expects_records=framing != "single")
    if isinstance(sample.content, Content):
        found = choice.weigh(question, sample.content)
    else:
        found = choice.choose_records(question, sample.content)
    if not any(reading.fields for reading in found.readings):
        names = listed([message.full_name for message in messages])
        raise ConversionError(found.doubt or f"the input has no field of {names}")
    is_unsound = not any(reading.sound for reading in found.readings)
    if found.doubt and is_unsound and "truncated" not in found.doubt:
        raise ConversionError(found.doubt)
    return found.layers
