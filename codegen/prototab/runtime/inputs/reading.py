"""Chooses how to read an input's bytes for a tool, and reads them so."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from . import binary, file_kinds
from .audit import Audit
from .content import CHUNK, MAX_BYTES, Content
from .decoding import CONTROL, HEAD
from .forms import Form
from .framings import split
from .layers import Layers
from .parts import grouped
from .request import Request
from .spans import Cutter
from .stream import Batch, Stream

if TYPE_CHECKING:
    from .choice import Choice, Question
    from .envelopes import Label


class Recognised(NamedTuple):
    layers: Layers
    form: Form
    content: Content
    """Decompressed."""
    labels: "Mapping[Label, Sequence[bytes]]" = {}
    """Those in the sample, with their records."""
    is_likely: bool = True
    """Whether the sample has a field of the message."""
    cutter: Cutter | None = None

    @property
    def is_one_message(self) -> bool:
        """Whether the content is the bare encoding of the tool's own message."""
        is_bare = self.layers.framing == "single" and self.layers.style.bare
        return is_bare and self.is_likely and not self.form.field


def question_of(request: Request) -> "Question":
    from .choice import Question

    messages = [form.message.DESCRIPTOR for form in request.forms]
    many = bool(request.input.many or request.feed.inferred)
    return Question(messages, request.framing, many, request.expects_records)


def recognise(request: Request, content: Content) -> Recognised:
    if _is_plainly_one(request, content):
        return Recognised(Layers("single"), request.forms[0], content)
    from .choice import choose

    choice = choose(question_of(request), content)
    return recognised(request, choice, choice.layers.unpacked(content))


def _is_plainly_one(request: Request, content: Content) -> bool:
    """Whether it starts as the one message that is expected, and mostly as fields and text.

    Another reading would do as well only by a rare chance, and trying them slows a short run.
    """
    if request.input.many or request.input.inside or request.feed.inferred or request.framing:
        return False
    head = content.peek(HEAD + 1)
    # No compression's mark starts like the first fields, and nothing compressed goes on as fields.
    may_be_packed = head[:1] >= b"\x1f" and len(head) <= HEAD
    # Text has no control characters.
    if content.cut_short or may_be_packed or not CONTROL.search(head, 0, HEAD):
        return False
    size = len(head) if len(head) <= HEAD else content.size or MAX_BYTES
    found = Audit(request.input.message.DESCRIPTOR, head, size, False)
    return not (found.fault or found.unknown) and 4 * found.opaque < len(head)


def recognised(request: Request, choice: "Choice", content: Content) -> Recognised:
    forms = {form.message.DESCRIPTOR: form for form in request.forms}
    fitting = [(forms[reading.message], reading) for reading in choice.readings]
    if not fitting:
        return Recognised(choice.layers, request.forms[0], content, is_likely=False)
    labels: dict[Label, list[bytes]] = {}
    for record in fitting[0][1].sample.records:
        if record.label:
            labels.setdefault(record.label, []).extend(
                [record.payload] * (record.length == len(record.payload))
            )
    if fitting[0][0].wrapper and len(fitting) > 1 and not (labels or choice.layers.is_text):
        names = " or a ".join(form.name for form, _ in fitting)
        raise ValueError(f"the input may be a {names}; say which with --message")
    # Some bytes are as good a container as a record. They are the record if the caller says so.
    for form, reading in fitting if not request.framing else ():
        held = form.message.DESCRIPTOR.fields_by_name.get(form.field or "")
        if held and held.number in reading.own and not form.wrapper:
            return Recognised(choice.layers, form, content, labels)
    form, reading = min(fitting, key=lambda fit: bool(fit[0].field))
    return Recognised(choice.layers, form, content, labels, bool(reading.fields))


def cutter_of(request: Request, found: Recognised) -> Cutter | None:
    """If the engine is there, and the records are the input's messages as they are."""
    layers, form = found.layers, found.form
    is_plain = form.message is request.input.message and not form.field
    if request.checker and is_plain and not (layers.is_text or layers.record_codec):
        return Cutter(request.checker, layers.framing, not request.expects_records)
    return None


def stream_of(request: Request, found: Recognised) -> Stream:
    again, layers = found.content.again, found.layers
    found = found._replace(cutter=cutter_of(request, found))
    if again is None or layers.framing == "single":
        return Stream(batches(request, found))
    return Stream(
        batches(request, found), lambda: batches(request, found._replace(content=again()))
    )


def batches(request: Request, found: Recognised, strict: bool = False) -> Iterator[Batch]:
    """With `strict`, unknown fields in text are errors."""
    from .decoder import Decoder
    from .doubts import advice
    from .records import Manner, Parser

    layers, form, content, labels, is_likely, cutter = found
    decoder = Decoder(request, layers, form, labels, strict)
    decoder.is_proven = is_likely
    with file_kinds.naming_what_else(content.peek(CHUNK)), binary.limiting_depth():
        if layers.framing == "single" and layers.is_text and not layers.envelopes:
            from . import texts  # Its parsers are slow to import.

            size_of = attrgetter("size")
            values = grouped(
                texts.values(content, request.feed.skip_bad, decoder.transcode), size_of
            )
            manner = Manner(numbers_first=request.input.many and texts.is_json(content))
            parser = Parser(request, decoder, decoder.values, size_of, manner)
            yield from parser.batches(values)
            return
        is_stream, may_slip = layers.framing != "single", layers.framing == "varint"
        manner = Manner(
            advice(layers, request.framing, is_likely), is_stream, layers.is_text, may_slip
        )
        style = layers.style._replace(cut=cutter.cut if cutter else None)
        parts = split(layers.framing, content, style)
        yield from Parser(request, decoder, decoder.records, len, manner).batches(parts)
