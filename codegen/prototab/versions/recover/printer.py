"""Lays out a `.proto` file."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from google.protobuf import descriptor_pb2 as pb

from prototab.schemas.descriptors import (
    default_json_name,
    definitions,
    imported_by,
    is_in_oneof,
    nested_messages,
    option_imports,
    qualify,
    type_keyword,
)
from prototab.schemas.options import OptionPools, quoted
from prototab.versions.recover.names import Names
from prototab.versions.recover.options import assignments, unknown_numbers

Lines = list[str]

_MAX_FIELD = 2**29 - 1
_MAX_INT32 = 2**31 - 1
_VISIBILITY = {1: "local ", 2: "export "}
"""By the numbers of SymbolVisibility, which protobuf 5 lacks."""


@dataclass(frozen=True)
class Printed:
    text: str
    lost_options: tuple[int, ...]
    """The numbers of custom options whose definitions were not at hand."""


class Printer:
    def __init__(self, files: Mapping[str, pb.FileDescriptorProto]) -> None:
        """`files` holds those to print, and as many of their imports as there are."""
        self.files = files
        self.names = Names(files.values())
        self.pools = OptionPools(files)

    def print(self, name: str, comments: Mapping[str, str]) -> Printed:
        """Comments are keyed by name within the package."""
        layout = _Layout(self, self.files[name], comments)
        text = "".join(f"{line}\n" for line in layout.file())
        return Printed(text, tuple(sorted(layout.lost_options)))


@dataclass(frozen=True)
class _Member:
    """A field, a oneof or an `extend` block, with the messages that it declares in passing."""

    lines: Lines
    declares: frozenset[str]


def _paragraphs(parts: Iterable[Lines]) -> Lines:
    """Joins the parts that have lines, with an empty line between them."""
    return [line for part in parts if part for line in ("", *part)][1:]


def _listed(parts: Iterable[Lines]) -> Lines:
    """As `_paragraphs`, but parts of one line stay together."""
    paragraphs: list[Lines] = []
    for is_one_line, run in itertools.groupby(parts, key=lambda part: len(part) == 1):
        if is_one_line:
            paragraphs.append([line for (line,) in run])
        else:
            paragraphs += run
    return _paragraphs(paragraphs)


def _block(head: str, body: Lines) -> Lines:
    if not body:
        return f"{head} {{}}".split("\n")
    return [*f"{head} {{".split("\n"), *(line and f"  {line}" for line in body), "}"]


def _span(first: int, last: int, maximum: int) -> str:
    return str(first) if first == last else f"{first} to {'max' if last == maximum else last}"


class _Layout:
    def __init__(
        self, printer: Printer, file: pb.FileDescriptorProto, comments: Mapping[str, str]
    ) -> None:
        self._printer = printer
        self._file = file
        self._comments = comments
        self.lost_options: set[int] = set()
        self._defined = dict(definitions(file, file.package))
        self._has_all_imports = all(name in printer.files for name in imported_by(file))
        # `protoc -o` fills in every JSON name; in a Python module, one that is there was written.
        self._json_names_are_filled_in = all(
            field.HasField("json_name")
            for message in self._defined.values()
            if isinstance(message, pb.DescriptorProto)
            for field in message.field
        )

    def file(self) -> Lines:
        file = self._file
        if file.syntax == "editions":
            syntax = f'edition = "{pb.Edition.Name(file.edition).removeprefix("EDITION_")}";'
        else:
            syntax = f'syntax = "{file.syntax or "proto2"}";'
        kinds = {
            **dict.fromkeys(file.public_dependency, "public "),
            **dict.fromkeys(file.weak_dependency, "weak "),
        }
        imports = [f"import {kinds.get(i, '')}{quoted(n)};" for i, n in enumerate(file.dependency)]
        imports += [f"import option {quoted(name)};" for name in option_imports(file)]
        return _paragraphs(
            [
                self._comment(file.package),
                [syntax],
                [f"package {file.package};"] if file.package else [],
                imports,
                self._option_lines(file, file.package),
                *(self._service(service) for service in file.service),
                self._contents(file, file.package, []),
            ]
        )

    def _contents(
        self, parent: pb.FileDescriptorProto | pb.DescriptorProto, scope: str, fields: list[_Member]
    ) -> Lines:
        """Maps and groups declare messages too, so the order of messages fixes that of fields."""
        queues = deque(fields), deque(self._extend_blocks(parent.extension, scope))
        owners = {name: queue for queue in queues for member in queue for name in member.declares}
        parts = [self._enum(enum, scope) for enum in parent.enum_type]
        declared: set[str] = set()
        waiting: list[Lines] = []
        for message in nested_messages(parent):
            name = qualify(scope, message.name)
            if name not in owners:
                parts += [_listed(waiting), self._message(message, name)]
                waiting = []
            while name in owners and name not in declared:
                member = owners[name].popleft()
                declared |= member.declares
                waiting.append(member.lines)
        waiting += [member.lines for queue in queues for member in queue]
        return _paragraphs([*parts, _listed(waiting)])

    def _message(self, message: pb.DescriptorProto, name: str) -> Lines:
        head = f"{_VISIBILITY.get(getattr(message, 'visibility', 0), '')}message {message.name}"
        return [*self._comment(name), *_block(head, self._message_body(message, name))]

    def _message_body(self, message: pb.DescriptorProto, name: str) -> Lines:
        def oneof_index(field: pb.FieldDescriptorProto) -> int | None:
            return field.oneof_index if is_in_oneof(field) else None

        members = []
        for index, run in itertools.groupby(message.field, key=oneof_index):
            fields = [self._field(field, name) for field in run]
            if index is None:
                members += fields
            else:
                oneof = message.oneof_decl[index]
                comment = self._comment(qualify(name, oneof.name))
                options = self._option_lines(oneof, name)
                members.append(self._around(comment, f"oneof {oneof.name}", options, fields))

        maximum = _MAX_INT32 - 1 if message.options.message_set_wire_format else _MAX_FIELD
        ranges = [
            f"extensions {_span(span.start, span.end - 1, maximum)}{self._bracket(span, name)};"
            for span in message.extension_range
        ]
        reserved = [_span(span.start, span.end - 1, maximum) for span in message.reserved_range]
        return _paragraphs(
            [
                self._option_lines(message, name),
                self._contents(message, name, members),
                [line for statement in ranges for line in statement.split("\n")],
                self._reserved(reserved, message.reserved_name),
            ]
        )

    def _around(self, comment: Lines, head: str, options: Lines, fields: list[_Member]) -> _Member:
        body = _paragraphs([options, _listed(field.lines for field in fields)])
        declares = frozenset(name for field in fields for name in field.declares)
        return _Member([*comment, *_block(head, body)], declares)

    def _extend_blocks(
        self, extensions: Sequence[pb.FieldDescriptorProto], scope: str
    ) -> Iterator[_Member]:
        # A group stands alone, as other messages may be declared before the next.
        def block(field: pb.FieldDescriptorProto) -> tuple[str, str]:
            is_group = field.type == pb.FieldDescriptorProto.TYPE_GROUP
            return field.extendee, field.name if is_group else ""

        for (extendee, _), run in itertools.groupby(extensions, key=block):
            fields = [self._field(field, scope) for field in run]
            yield self._around([], f"extend {self._spell(extendee, scope)}", [], fields)

    def _field(self, field: pb.FieldDescriptorProto, scope: str) -> _Member:
        comment = self._comment(qualify(scope, field.name))
        ending = f"= {field.number}{self._bracket(field, scope, self._field_settings(field))}"
        type_name = field.type_name.removeprefix(".")
        message = self._defined.get(type_name) if type_name.rpartition(".")[0] == scope else None
        declares = frozenset([type_name])
        if isinstance(message, pb.DescriptorProto) and message.options.map_entry:
            key, value = (self._type(part, type_name) for part in message.field)
            lines = f"map<{key}, {value}> {field.name} {ending};".split("\n")
        elif isinstance(message, pb.DescriptorProto) and field.type == field.TYPE_GROUP:
            head = f"{self._label(field)}group {message.name} {ending}"
            lines = _block(head, self._message_body(message, type_name))
            comment = comment or self._comment(type_name)
        else:
            statement = f"{self._label(field)}{self._type(field, scope)} {field.name} {ending};"
            lines, declares = statement.split("\n"), frozenset()
        return _Member([*comment, *lines], declares)

    def _label(self, field: pb.FieldDescriptorProto) -> str:
        if field.label == field.LABEL_REPEATED:
            return "repeated "
        if field.label == field.LABEL_REQUIRED:
            return "required "
        is_proto2 = self._file.syntax in ("", "proto2")
        labelled = field.proto3_optional or (is_proto2 and not field.HasField("oneof_index"))
        return "optional " if labelled else ""

    def _type(self, field: pb.FieldDescriptorProto, scope: str) -> str:
        return self._spell(field.type_name, scope) if field.type_name else type_keyword(field.type)

    def _field_settings(self, field: pb.FieldDescriptorProto) -> Iterator[str]:
        """What is written like an option, but stored beside them."""
        if field.HasField("default_value"):
            if field.type == field.TYPE_STRING:
                yield f"default = {quoted(field.default_value)}"
            elif field.type == field.TYPE_BYTES:  # stored with its escapes
                yield f'default = "{field.default_value}"'
            else:
                yield f"default = {field.default_value}"
        if field.HasField("json_name") and not field.extendee:
            is_default = field.json_name == default_json_name(field.name)
            if not (is_default and self._json_names_are_filled_in):
                yield f"json_name = {quoted(field.json_name)}"

    def _enum(self, enum: pb.EnumDescriptorProto, scope: str) -> Lines:
        name = qualify(scope, enum.name)
        values = [
            [
                *self._comment(qualify(name, value.name)),
                *f"{value.name} = {value.number}{self._bracket(value, scope)};".split("\n"),
            ]
            for value in enum.value
        ]
        reserved = [_span(span.start, span.end, _MAX_INT32) for span in enum.reserved_range]
        body = [
            self._option_lines(enum, scope),
            _listed(values),
            self._reserved(reserved, enum.reserved_name),
        ]
        head = f"{_VISIBILITY.get(getattr(enum, 'visibility', 0), '')}enum {enum.name}"
        return [*self._comment(name), *_block(head, _paragraphs(body))]

    def _reserved(self, numbers: Sequence[str], names: Sequence[str]) -> Lines:
        spelt = names if self._file.syntax == "editions" else [quoted(name) for name in names]
        return [f"reserved {', '.join(items)};" for items in (numbers, spelt) if items]

    def _service(self, service: pb.ServiceDescriptorProto) -> Lines:
        name = qualify(self._file.package, service.name)
        methods = _listed(self._method(method, name) for method in service.method)
        body = _paragraphs([self._option_lines(service, name), methods])
        return [*self._comment(name), *_block(f"service {service.name}", body)]

    def _method(self, method: pb.MethodDescriptorProto, scope: str) -> Lines:
        def side(type_name: str, streaming: bool) -> str:
            name = self._spell(type_name, scope)
            return f"stream {name}" if streaming else name

        request = side(method.input_type, method.client_streaming)
        response = side(method.output_type, method.server_streaming)
        head = f"rpc {method.name}({request}) returns ({response})"
        has_body = method.HasField("options")
        lines = _block(head, self._option_lines(method, scope)) if has_body else [f"{head};"]
        return [*self._comment(qualify(scope, method.name)), *lines]

    def _spell(self, full_name: str, scope: str, shorten: bool = True) -> str:
        # An import that is not at hand could define anything, except what this file does.
        if not self._has_all_imports and full_name.removeprefix(".") not in self._defined:
            return f".{full_name.removeprefix('.')}"
        return self._printer.names.spell(full_name, scope, self._file.package, shorten)

    def _options(self, element: Any, scope: str) -> list[str]:
        if not element.HasField("options"):
            return []
        options = self._printer.pools.parse(element.options, self._file)
        self.lost_options |= unknown_numbers(options)
        return list(assignments(options, lambda name: self._spell(name, scope, shorten=False)))

    def _option_lines(self, element: Any, scope: str) -> Lines:
        statements = [f"option {option};" for option in self._options(element, scope)]
        return [line for statement in statements for line in statement.split("\n")]

    def _bracket(self, element: Any, scope: str, settings: Iterable[str] = ()) -> str:
        options = [*settings, *self._options(element, scope)]
        return f" [{', '.join(options)}]" if options else ""

    def _comment(self, full_name: str) -> Lines:
        text = self._comments.get(full_name[len(self._file.package) :].removeprefix("."), "")
        # protoc refuses a NUL even in a comment.
        return [f"// {line}".rstrip() for line in text.replace("\0", "").splitlines()]
