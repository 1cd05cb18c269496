"""The gRPC module of a file that has services."""

import keyword
from dataclasses import dataclass

from google.protobuf.descriptor_pb2 import MethodDescriptorProto, ServiceDescriptorProto

from prototab.compiler.backends.templates import render
from prototab.project.modules.aliases import ModuleImports
from prototab.project.modules.stubs import Stubs
from prototab.schemas.config import Config
from prototab.schemas.descriptors import qualify
from prototab.schemas.names import identifier
from prototab.schemas.schema import ProtoFile


@dataclass(frozen=True)
class _Method:
    name: str
    attribute: str
    kind: str
    """As grpc spells it: `unary_stream`."""
    argument: str
    request: str
    response: str


@dataclass(frozen=True)
class _Service:
    full_name: str
    prefix: str
    methods: list[_Method]


def emit_services(config: Config, file: ProtoFile, stubs: Stubs) -> str:
    imports = ModuleImports(taken=["_grpc", "_services"])

    def message_class(full_name: str) -> str:
        home, path = stubs.locate(full_name)
        code = imports.alias(home.module)
        for part in path:
            code = f'getattr({code}, "{part}")' if _is_awkward(part) else f"{code}.{part}"
        return code

    def method(proto: MethodDescriptorProto) -> _Method:
        ends = (proto.client_streaming, proto.server_streaming)
        return _Method(
            proto.name,
            attribute=identifier(proto.name),
            kind="_".join("stream" if streams else "unary" for streams in ends),
            argument="request_iterator" if proto.client_streaming else "request",
            request=message_class(proto.input_type),
            response=message_class(proto.output_type),
        )

    def service(proto: ServiceDescriptorProto) -> _Service:
        full_name = qualify(file.descriptor.package, proto.name)
        return _Service(full_name, identifier(proto.name), [*map(method, proto.method)])

    services = [*map(service, file.descriptor.service)]
    return render(
        "protos/grpc.py.jinja",
        package=config.package,
        support=config.support(f"{config.package}."),
        name=file.descriptor.name,
        services=services,
        imports=imports.used(),
    )


def _is_awkward(name: str) -> bool:
    # Inside a class, Python would mangle a name with two leading underscores.
    return keyword.iskeyword(name) or name.startswith("__")
