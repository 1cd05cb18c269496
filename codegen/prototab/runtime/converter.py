"""The functions that every tool offers, on top of its generated loops."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypeVar

from google.protobuf.message import DecodeError

from .engine import engine
from .errors import ConversionError
from .inputs import Data, Feed, Framing, Input, Records, Source, read
from .params import Param, param_named, with_defaults
from .slots import Entry, Placeholder, Slot, slots_of
from .table import AnyTable, Table, TablesByName, as_str
from .tables.rows import unique_name
from .tables.shape import Description, Shape, describe

if TYPE_CHECKING:
    from .engine.opening import Opened
    from .outputs.trace import Trace

_Tables = TypeVar("_Tables", bound=TablesByName, covariant=True)


class NoTables(ValueError):
    """The `when` of each table is false."""


class BinaryFile(Protocol):
    def write(self, data: bytes, /) -> object: ...


class Converter(Generic[_Tables]):
    """Holds no state between calls, so any number of threads may share it."""

    def __init__(
        self,
        module: str,
        name: str,
        input: Input,
        tables_class: type[_Tables],
        shapes: Sequence[Shape] = (),
        entries: Callable[..., Iterable[Entry]] = lambda *_: (),
        params: Sequence[Param] = (),
        trace: "Trace | None" = None,
        json: Literal["list", "table", "trace"] = "list",
        doc: str = "",
    ) -> None:
        self.name = name
        self.input = input
        self.shapes = shapes
        self.params = params
        self.trace = trace
        self.json = json
        self.doc = doc
        self._module = module
        self._tables_class = tables_class
        self._entries = entries
        self._given: dict[str, object] = {}

    def __reduce__(self) -> tuple[object, ...]:
        # A package that was compiled in memory goes along, and loads itself on arrival.
        code = getattr(sys.modules.get(self._module), "__package_code__", None)
        return converter_in, (self._module, code, self._given)

    def given(self, /, **values: object) -> "Converter[_Tables]":
        """The same tool, with these values for its parameters. A second input is read now."""
        with self.naming_the_tool():
            checked = {
                name: param_named(self.params, name).checked(values[name]) for name in values
            }
        return self._with(self._given | checked)

    def values(self) -> dict[str, object]:
        """Of all its parameters."""
        return with_defaults(self.params, self._given)

    def _with(self, given: dict[str, object]) -> "Converter[_Tables]":
        made = object.__new__(type(self))
        vars(made).update(vars(self), _given=given)
        return made

    def tables(
        self, data: Data, *, framing: Framing | None = None, skip_bad: bool = False
    ) -> _Tables:
        """The tables by name, with typed rows.

        `framing` says how a stream's records are set apart, if its content is not to tell. With
        `skip_bad`, a record that cannot be read is skipped with a warning.
        """
        return self.tables_of(Feed(data, framing, skip_bad))

    def tables_of(self, feed: Feed) -> _Tables:
        with self.naming_the_tool():
            # The caller may change its messages before the rows are read.
            slots = self._open(feed._replace(check_first=True), in_batches=False, copies=True)[1]
            return self._tables_class(
                # What opens an `Any` is computed at once, to report a corrupt one.
                (table.name, table.compute() if table.shape.unpacks else table)
                for table in _tables(slots)
            )

    def to_json(self, data: Data, *, framing: Framing | None = None, skip_bad: bool = False) -> str:
        """The tool's JSON: gviz tables, or a Chrome trace if that is what its spec says."""
        return as_str(self.json_chunks(Feed(data, framing, skip_bad), in_batches=False))

    def write_json(
        self,
        data: Data,
        file: BinaryFile,
        *,
        framing: Framing | None = None,
        skip_bad: bool = False,
    ) -> None:
        """Streams what `to_json` gives to a binary file."""
        for chunk in self.json_chunks(_for_writing(data, framing, skip_bad)):
            file.write(chunk)

    def to_csv(
        self,
        data: Data,
        table: str | None = None,
        *,
        raw: bool = False,
        framing: Framing | None = None,
        skip_bad: bool = False,
    ) -> str:
        """The first table, or the one named, as CSV. Empty if the input gives no tables.

        Unless `raw`, text that a spreadsheet would run as a formula gets a leading `'`.
        """
        return as_str(self.csv_chunks(Feed(data, framing, skip_bad), table, raw, in_batches=False))

    def write_csv(
        self,
        data: Data,
        file: BinaryFile,
        table: str | None = None,
        *,
        raw: bool = False,
        framing: Framing | None = None,
        skip_bad: bool = False,
    ) -> None:
        """Streams what `to_csv` gives to a binary file, in UTF-8."""
        for chunk in self.csv_chunks(_for_writing(data, framing, skip_bad), table, raw):
            file.write(chunk)

    def to_trace(
        self, data: Data, *, framing: Framing | None = None, skip_bad: bool = False
    ) -> str:
        """Chrome trace JSON, which Perfetto opens."""
        return as_str(self.trace_chunks(Feed(data, framing, skip_bad), in_batches=False))

    def write_trace(
        self,
        data: Data,
        file: BinaryFile,
        *,
        framing: Framing | None = None,
        skip_bad: bool = False,
    ) -> None:
        """Streams what `to_trace` gives to a binary file."""
        for chunk in self.trace_chunks(_for_writing(data, framing, skip_bad)):
            file.write(chunk)

    def descriptions(self) -> dict[str, Description]:
        """Each table's columns, those that some inputs drop included."""
        return {shape.name: describe(shape.columns) for shape in self.shapes}

    def hex_fields(self, data: Data | Feed) -> frozenset[str]:
        """The names and full names of the bytes fields that text output shows as hex."""
        return frozenset(
            (*self.input.hex_fields, *(data.hex_fields if isinstance(data, Feed) else ()))
        )

    def stream(
        self, data: Data | Feed, table: str | None = None, first: bool = False, once: bool = True
    ) -> list[AnyTable]:
        """All tables, or only the one that is named or the first, for use under `naming_the_tool`.

        The input may be parsed only as their rows are looped over, which with `once` is done once.
        """
        message, slots = self._open(data)
        tables = _tables(slots)
        chosen = [self._chosen(tables, table)] if table or first or not self.shapes else [*tables]
        _prepare(message, chosen, once)
        return chosen

    def json_chunks(self, data: Data | Feed, in_batches: bool = True) -> Iterator[bytes]:
        if self.json == "trace":
            yield from self.trace_chunks(data, in_batches)
            return
        from .outputs import gviz  # It brings orjson, which is slow to import.

        with self.naming_the_tool():
            message, slots = self._open(data, in_batches)
            tables = [slot if isinstance(slot, Table) else None for slot in slots]
            tables = tables[: 1 if self.json == "table" else None]
            _prepare(message, list(filter(None, tables)))
            if self.json == "list":
                yield from gviz.encode_list(tables)
            else:
                yield from gviz.encode(tables[0]) if tables and tables[0] else [b"{}"]

    def csv_chunks(
        self, data: Data | Feed, table: str | None, raw: bool, in_batches: bool = True
    ) -> Iterator[bytes]:
        from .outputs import csv

        with self.naming_the_tool(), suppress(NoTables):
            message, slots = self._open(data, in_batches)
            chosen = self._chosen(_tables(slots), table)
            _prepare(message, [chosen])
            yield from csv.encode(chosen, raw)

    def trace_chunks(self, data: Data | Feed, in_batches: bool = True) -> Iterator[bytes]:
        from .outputs.trace import Encoder, Events, encode

        with self.naming_the_tool():
            if (trace := self.trace) is None:
                raise ValueError("it gives tables, and no trace")
            values = self.values()
            opened, message = self._read(data, values, in_batches)
            is_held = isinstance(message, Records) and trace.passes is None
            if is_held:
                message.hold()
            elif isinstance(message, Records):
                if isinstance(data, Feed) and data.check_first:
                    message.check()
                elif trace.passes == 1:
                    message.expect_one_pass()

            def generated(parsed: object) -> Events:
                return trace.events(parsed, *values.values())

            encoder = Encoder()
            if opened:
                from .engine.trace import NativeTrace

                native = NativeTrace(opened, generated, is_held)
                metadata = native.metadata()
                sections = (native.section(place, encoder) for place in range(trace.sections))
            else:
                loops, metadata = generated(message.kept() if is_held else message)
                sections = (encoder.encoded(loop()) for loop in loops)
            yield from encode(trace, metadata, chain.from_iterable(sections))

    def _read(
        self, data: Data | Feed, values: dict[str, object], in_batches: bool, copies: bool = False
    ) -> "tuple[Opened | None, Any]":
        """The input as the engine has it, if that is used; and as the generated code does."""
        if not (native := engine()):
            return None, read(self.input, data, in_batches, copies)
        from .engine.opening import Opened

        opened = Opened(native, self._module, self.input, data, in_batches, copies, values)
        return opened, opened.message

    def _open(
        self, data: Data | Feed, in_batches: bool = True, copies: bool = False
    ) -> tuple[Any, Iterator[AnyTable | Placeholder]]:
        """The input, and its tables, each of which is set up only when it is reached."""
        data = data.opened(self.input) if isinstance(data, Feed) else data
        values = self.values()
        opened, message = self._read(data, values, in_batches, copies)
        if isinstance(message, Records):
            if not any(shape.streams for shape in self.shapes):
                message.hold()
                message = message if opened else message.kept()
            elif isinstance(data, Feed) and data.check_first:
                message.check()

        def generated(parsed: object) -> Iterable[Entry]:
            return self._entries(parsed, *values.values())

        entries = opened.entries(generated, self.shapes) if opened else generated(message)
        slots = (slot for entry in entries for slot in slots_of(entry))
        if isinstance(data, Feed) and isinstance(source := data.data, Source):
            slots = (source.finished(s) if isinstance(s, Table) else s for s in slots)
        return message, self._finished(slots, self.hex_fields(data))

    def _finished(
        self, slots: Iterable[Slot], hex_fields: frozenset[str]
    ) -> Iterator[AnyTable | Placeholder]:
        for slot in slots:
            if isinstance(slot, Table):
                yield slot.replace(hex_fields=hex_fields, guard=self.naming_the_tool).spread()
            elif slot is not None:
                yield slot

    def _chosen(self, tables: Iterable[AnyTable], table: str | None) -> AnyTable:
        """The table of that name, or else the first."""
        names = []
        for each in tables:
            if table in (None, each.name):
                return each
            names.append(each.name)
        if not self.shapes:
            raise ValueError("it gives a trace, and no tables")
        if table is None:
            raise NoTables("this input gives no tables")
        raise ValueError(f"no table {table!r} for this input; it has: {', '.join(names) or 'none'}")

    @contextmanager
    def naming_the_tool(self) -> Iterator[None]:
        """Readers, helpers and `unpack` report bad data as a ValueError."""
        try:
            yield
        except ConversionError:
            raise
        except (ValueError, OverflowError, DecodeError) as error:
            raise ConversionError(f"{self.name}: {error}") from error


def converter_in(
    module: str, _code: object = None, given: dict[str, object] | None = None
) -> Converter[TablesByName]:
    converter: Converter[TablesByName] = importlib.import_module(module)._CONVERTER
    return converter._with(given) if given else converter


def _for_writing(data: Data, framing: Framing | None, skip_bad: bool) -> Feed:
    """What is stored is checked before anything is written. What flows may have no end."""
    stored = isinstance(data, (bytes, bytearray, memoryview, str, os.PathLike))
    return Feed(data, framing, skip_bad, check_first=stored)


def _tables(slots: Iterable[Slot]) -> Iterator[AnyTable]:
    taken: dict[str, int] = {}
    for slot in slots:
        if isinstance(slot, Table):
            slot.name = unique_name(slot.name, taken)
            yield slot


def _prepare(message: object, tables: Sequence[AnyTable], once: bool = True) -> None:
    """Tells a long stream what these tables will ask of it."""
    if isinstance(message, Records):
        if not all(table.shape.streams for table in tables):
            message.hold()
        elif once and len(tables) == 1 and not any(c.spread for c in tables[0].shape.columns):
            message.expect_one_pass()
