"""Takes a file apart, layer by layer, down to the fields of its records."""

import os
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message import DecodeError

from prototab.api.columns import cells
from prototab.api.columns.naming import column_named, full_name, likely_columns, refusal
from prototab.api.containers import container_of, sheets_of
from prototab.api.containers.sheet import cells_of
from prototab.api.containers.stored import Stored, unpacked
from prototab.api.inspection.findings import Findings
from prototab.api.inspection.messages import Fit, fit_of
from prototab.api.inspection.records import Tally
from prototab.api.schemas import load_schema
from prototab.api.tools import Choice
from prototab.api.topics import is_recording
from prototab.infer.numbers.draft import Draft
from prototab.infer.numbers.layering import layers_of, layers_of_records
from prototab.infer.numbers.survey import Survey
from prototab.infer.samples import STANDARD_INPUT, Sample, Samples
from prototab.runtime.descriptors import class_of
from prototab.runtime.errors import Note
from prototab.runtime.inputs import Feed, Input, compression, file_kinds, read
from prototab.runtime.inputs.content import CHUNK, Content, open_content
from prototab.runtime.inputs.decoding import encoding_of
from prototab.runtime.inputs.framings import split
from prototab.runtime.inputs.layers import Layers
from prototab.runtime.inputs.parts import BadRecord, NoValue
from prototab.runtime.inputs.samples import has_names
from prototab.schemas.diagnostics import UserError
from prototab.schemas.reach import messages_below

_SAMPLED_RECORDS = 1024
_NO_PROTOBUF = "this is no protobuf in any framing that is known, or most of it is damaged"


class Examined(NamedTuple):
    findings: Findings
    draft: Draft | None = None
    """None unless it was asked for, and the file has binary records."""


def examine(name: str, given: Choice, column: str | None, drafts: bool) -> Examined:
    """Raises ValueError if the file is nothing that can be named."""
    if name != STANDARD_INPUT and os.path.isfile(name):
        return _of_file(name, given, column, drafts)
    # A pipe or a download is saved, as it takes several passes.
    content = open_content(sys.stdin.buffer if name == STANDARD_INPUT else name)
    assert content
    with tempfile.TemporaryDirectory() as folder:
        with open(path := os.path.join(folder, "input"), "wb") as file:
            file.writelines(iter(lambda: content.read(16 * CHUNK), b""))
        examined = _of_file(path, given, column, drafts)
    examined.findings.file = name
    examined.findings.notes = [note.replace(path, name) for note in examined.findings.notes]
    return examined


def _of_file(name: str, given: Choice, column: str | None, drafts: bool) -> Examined:
    samples, found = Samples([name]), Findings(name, os.path.getsize(name))
    sample = samples.of_name(name)
    content = sample.content
    assert isinstance(content, Content)
    if not content.peek(1):
        found.note("the file is empty")
        return Examined(found)
    if column is None and is_recording(content):
        return _of_recording(found, content)
    if column is not None or refusal(name):
        return _of_column(found, content, given, column, drafts)
    fit = fit_of(given, samples, sample, found.note)
    head = _head(content)
    cause = None if fit else file_kinds.other_format(head)
    layers = fit.layers if fit else None if cause else layers_of(content, given.framing)
    is_text = encoding_of(head) and has_names(head)
    # Text can spell a few fields by chance, but only a binary message starts with a line feed.
    if not layers or (is_text and not (fit or given.framing or head.startswith(b"\n"))):
        found.layers = _codecs(content)
        if cause := cause or file_kinds.what_else(head):
            found.note(cause)
        elif is_text:
            found.encoding = "text"
            found.note("it is JSON or text format, which has no numbers; name its --schema")
        else:
            raise ValueError("; ".join([*found.notes, _NO_PROTOBUF]))
        return Examined(found)
    found.tools = [*fit.tools] if fit else []
    framing = [layers.framing + " with line feeds" * layers.line_feeds]
    found.layers = [*layers.codecs, *framing * (layers.framing != "single")]
    if fit and layers.is_text:
        return _of_text(found, content, fit, given)
    found.encoding, tally = "binary", Tally(found, layers, fit, drafts)
    parts = split(layers.framing, layers.unpacked(content), layers.style)
    tally.count(chain.from_iterable([p] if isinstance(p, BadRecord) else p for p in parts))
    if not (fit or found.records or given.framing):
        raise ValueError(_NO_PROTOBUF)
    return Examined(found, tally.draft if drafts else None)


def _head(content: Content) -> bytes:
    try:
        return unpacked(content.preview()).peek(CHUNK)
    except ValueError:
        return content.peek(CHUNK)


def _codecs(content: Content) -> list[str]:
    return list(filter(None, [compression.codec_of(content.peek(CHUNK))]))


def _of_text(found: Findings, content: Content, fit: Fit, given: Choice) -> Examined:
    found.encoding = "text"
    found.layers += fit.layers.envelopes
    found.note("the sizes of fields are those that they would have in binary")
    for message in fit.messages:
        names = [field.name for each in messages_below(message) for field in each.fields]
        input_ = Input(class_of(message), True, hex_fields=fit.hex_fields)
        input_ = input_._replace(base64_fields=set(names) - set(fit.hex_fields))
        feed = Feed(content.preview(), given.framing, skip_bad=True, inferred=fit.inferred)
        feed = feed._replace(warn=lambda text: None if isinstance(text, Note) else found.note(text))
        survey = Survey(message)
        for record in read(input_, feed):
            survey.add(record.SerializePartialToString())
        found.add(survey.root, message.full_name)
    return Examined(found)


def _of_recording(found: Findings, content: Content) -> Examined:
    from prototab.api.containers.mcap import Recording

    codecs, found.encoding = _codecs(content), "binary"
    recording = Recording(unpacked(content), found.note, skip_bad=True)
    found.layers = [*codecs, "MCAP", *(f"{c} chunks" for c in recording.compressions if c)]
    for topic in recording.topics:
        for version in topic.versions.values():
            layers, fit = Layers("varint"), None
            try:
                schemas = load_schema([FileDescriptorSet.FromString(version.schema)])[0]
                fit = Fit([schemas.message(topic.message)], layers)
            except (UserError, DecodeError):
                found.note(f"the schema of {topic.path} cannot be used")
            Tally(found, layers, fit, False).count((data for _, data in version), topic.path)
    return Examined(found)


def _of_column(
    found: Findings, content: Content, given: Choice, name: str | None, drafts: bool
) -> Examined:
    """Without a name, of the one column that is likely to hold records."""
    sheets, container = sheets_of(stored := Stored(found.file)), container_of(stored.head)
    assert container
    found.layers = [*_codecs(content), container.what.removeprefix("an ").removeprefix("a ")]
    likely = [column_named(sheets, name)] if name is not None else likely_columns(sheets)
    if len(likely) != 1:
        found.note(refusal(found.file) or "")
        return Examined(found)
    sheet, column = likely[0]
    found.layers.append(f"column {full_name(sheet, column)}")
    found.column = full_name(sheet, column)

    def every() -> Iterator[object]:
        return chain.from_iterable(cells_of(batch, column) for batch in sheet.batches())

    open_ = cells.opener(list(islice(every(), _SAMPLED_RECORDS)))

    def records() -> Iterator[bytes | BadRecord]:
        for cell in every():
            try:
                yield NoValue() if cells.is_null(cell) else open_(cell)
            except ValueError as error:
                yield BadRecord(str(error))

    first = [each for each in islice(records(), _SAMPLED_RECORDS) if isinstance(each, bytes)]
    fit = fit_of(given, Samples.of_data(first), Sample(found.file, first), found.note)
    layers = fit.layers if fit else layers_of_records(first) if any(first) else Layers("varint")
    if not layers or layers.is_text:
        raise ValueError(f"the column {found.column} holds no binary protobuf")
    found.encoding, tally = "binary", Tally(found, layers, fit, drafts)
    tally.count(records())
    return Examined(found, tally.draft if drafts else None)
