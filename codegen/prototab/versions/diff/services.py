"""Changes to the methods of a service."""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import (
    MethodDescriptorProto,
    MethodOptions,
    ServiceDescriptorProto,
)

from prototab.project.rules import Change, change
from prototab.versions.diff.fields import Pairing, message_breaks
from prototab.versions.diff.index import Symbol
from prototab.versions.diff.options import option_changes


def method_changes(
    old: Symbol[ServiceDescriptorProto], new: Symbol[ServiceDescriptorProto], pairing: Pairing
) -> Iterator[Change]:
    unpaired = {method.name: method for method in new.proto.method}
    for method in old.proto.method:
        subject = f"{old.name}.{method.name}"
        if (kept := unpaired.pop(method.name, None)) is None:
            yield change("rpc-removed", subject, "method removed")
            continue
        ends = [
            message_breaks(old, before.removeprefix("."), new, after.removeprefix("."), pairing)
            for before, after in (
                (method.input_type, kept.input_type),
                (method.output_type, kept.output_type),
            )
        ]
        streams = _streams(method) != _streams(kept)
        if streams or any(map(any, ends)):
            yield change(
                "rpc-signature-changed",
                subject,
                f"changed from {_signature(method)} to {_signature(kept)}",
                wire=streams or any(end.wire for end in ends),
                json=streams or any(end.json for end in ends),
            )
        if _idempotency(method) != _idempotency(kept):
            message = f"idempotency changed from {_idempotency(method)} to {_idempotency(kept)}"
            yield change("rpc-idempotency-changed", subject, message)
        yield from option_changes(subject, method, kept, old, new)
    for name in unpaired:
        yield change("rpc-added", f"{old.name}.{name}", "method added")


def _streams(method: MethodDescriptorProto) -> tuple[bool, bool]:
    return method.client_streaming, method.server_streaming


def _signature(method: MethodDescriptorProto) -> str:
    def side(type_name: str, streaming: bool) -> str:
        return f"({'stream ' if streaming else ''}{type_name.removeprefix('.')})"

    request = side(method.input_type, method.client_streaming)
    return f"{request} returns {side(method.output_type, method.server_streaming)}"


def _idempotency(method: MethodDescriptorProto) -> str:
    return MethodOptions.IdempotencyLevel.Name(method.options.idempotency_level)
