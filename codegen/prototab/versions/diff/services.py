"""Changes to the methods of a service."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import (
    MethodDescriptorProto,
    MethodOptions,
    ServiceDescriptorProto,
)

from prototab.project.rules import Change, change
from prototab.versions.diff.fields import Renames
from prototab.versions.diff.index import Symbol
from prototab.versions.diff.options import option_changes


def method_changes(
    old: Symbol[ServiceDescriptorProto], new: Symbol[ServiceDescriptorProto], renames: Renames
) -> Iterator[Change]:
    after = {method.name: method for method in new.proto.method}
    for method in old.proto.method:
        subject = f"{old.name}.{method.name}"
        if (kept := after.pop(method.name, None)) is None:
            yield change("rpc-removed", subject, "method removed")
            continue
        if _signature(method, renames) != _signature(kept, {}):
            message = f"changed from {_signature(method, {})} to {_signature(kept, {})}"
            yield change("rpc-signature-changed", subject, message)
        if _idempotency(method) != _idempotency(kept):
            message = f"idempotency changed from {_idempotency(method)} to {_idempotency(kept)}"
            yield change("rpc-idempotency-changed", subject, message)
        yield from option_changes(subject, method, kept, old, new)
    for name in after:
        yield change("rpc-added", f"{old.name}.{name}", "method added")


def _signature(method: MethodDescriptorProto, renames: Renames) -> str:
    def side(type_name: str, streaming: bool) -> str:
        name = type_name.removeprefix(".")
        return f"({'stream ' if streaming else ''}{renames.get(name, name)})"

    request = side(method.input_type, method.client_streaming)
    return f"{request} returns {side(method.output_type, method.server_streaming)}"


def _idempotency(method: MethodDescriptorProto) -> str:
    return MethodOptions.IdempotencyLevel.Name(method.options.idempotency_level)
