"""Checks what a tool reads."""

import re

from google.protobuf.descriptor import Descriptor

from prototab.compiler.check.catalog import Catalog
from prototab.compiler.check.library import Library
from prototab.compiler.model import expressions as e
from prototab.compiler.model import types as t
from prototab.compiler.model.tools import Input
from prototab.compiler.operations.messages import all_fields, messages_below
from prototab.compiler.operations.type_rules import Misuse, describe, is_assignable
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.runtime.descriptors import is_map, is_repeated
from prototab.schemas.diagnostics import UserError, fault, suggest
from prototab.schemas.marks import paths_of


def input_type(catalog: Catalog, written: Scalar) -> tuple[t.MessageType, bool]:
    """The message, and whether the input is a list of them."""
    listed = re.fullmatch(r"\s*list\[\s*(.*?)\s*\]\s*", written)
    name, offset = (listed[1], listed.start(1)) if listed else (written.strip(), 0)
    return _message(catalog, name, "", written, offset), bool(listed)


def check_input(library: Library, spec: shapes.Spec, package: str) -> Input:
    if spec.input is None:
        raise UserError()
    catalog, faults = library.scope.catalog, library.scope.faults
    message, many = input_type(catalog, spec.input)
    variable = e.Variable("msg", t.ListType(message) if many else message)
    inside = []
    for written in spec.inside:
        with faults.collect():
            inside.append(_container(catalog, written, package, variable.type))
    if spec.reader:
        with faults.collect():
            _check_reader(library, spec.reader, variable.type)
        for key in spec.written("framing"):
            faults.add(key.position, "a tool with a `reader` has no `framing`", "remove one")
    for mark in spec.marks:
        with faults.collect():
            _check_mark(message.descriptor, mark)
    if spec.growing and not many:
        position = spec.written("growing")[0].position
        faults.add(position, "only a stream of records can be `growing`", "make the input a list")
    reader, framing = spec.reader and str(spec.reader), spec.framing and str(spec.framing)
    holders = [message.descriptor, *messages_below(message.descriptor)]
    extensions = (field for holder in holders for field in all_fields(holder) if field.is_extension)
    return Input(
        message,
        many,
        variable,
        reader,
        tuple(inside),
        framing=framing,
        marks=tuple(map(str, spec.marks)),
        growing=spec.growing,
        by_folder=spec.by_folder,
        hex_fields=catalog.hex_fields,
        extensions=tuple(map(catalog.declaration, extensions)),
    )


def _message(
    catalog: Catalog, name: str, package: str, written: Scalar, offset: int = 0
) -> t.MessageType:
    try:
        found = catalog.resolve(name, package)
        if not isinstance(found, t.MessageType):
            raise Misuse(f"`{name}` is an enum, not a message")
    except Misuse as misuse:
        raise fault(written.position_at(offset), misuse.message, misuse.hint) from None
    return found


def _container(
    catalog: Catalog, written: Scalar, package: str, wanted: t.Type
) -> tuple[t.MessageType, str]:
    owner, _, name = written.rpartition(".")
    message = _message(catalog, owner or name, package, written)
    fields = message.descriptor.fields_by_name
    position = written.position_at(len(owner) + 1)
    if name not in fields:
        raise fault(position, f"{describe(message)} has no field `{name}`", suggest(name, fields))
    item = catalog.stored_type(fields[name])
    found = t.ListType(item) if is_repeated(fields[name]) else item
    if found != wanted:
        raise fault(position, f"`{name}` is {describe(found)}, not the input, {describe(wanted)}")
    return message, name


def _check_mark(root: Descriptor, mark: Scalar) -> None:
    for path in paths_of(mark):
        message: Descriptor | None = root
        for at, name in enumerate(path):
            names = [*message.fields_by_name, *message.oneofs_by_name] if message else []
            if not (message and name in names):
                holder = f"`{'.'.join(path[:at]) or root.full_name}`"
                raise fault(mark.position, f"{holder} has no field `{name}`", suggest(name, names))
            field = message.fields_by_name.get(name)
            message = field.message_type if field else None
            if message and is_map(field):
                message = message.fields_by_name["value"].message_type


def _check_reader(library: Library, name: Scalar, wanted: t.Type) -> None:
    helpers = library.helpers
    if not (helpers and name in helpers.functions):
        library.stop_if_unreadable(name)
        hint = suggest(name, helpers.functions) if helpers else "set `helpers` in [tool.prototab]"
        raise fault(name.position, f"unknown helper `{name}`", hint)
    signature = helpers.signature(name)
    takes = [parameter.type for parameter in signature.parameters[: signature.required]]
    if takes != [t.BYTES] or not is_assignable(signature.result, wanted):
        raise fault(name.position, f"a reader must take `bytes` and return {describe(wanted)}")
