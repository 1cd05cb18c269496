"""The stubs of message modules and gRPC modules."""

import keyword
from collections.abc import Sequence

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.compiler.backends.templates import render
from prototab.project.modules.aliases import ModuleImport
from prototab.project.modules.stub_library import Descriptors
from prototab.project.modules.stub_writer import StubWriter
from prototab.schemas import declarations
from prototab.schemas.descriptors import public_imports
from prototab.schemas.names import identifier
from prototab.schemas.schema import ProtoFile, Schema

# What a stub's classes inherit or declare, besides the names in the proto.
_CLASS_ATTRIBUTES = """
    ByteSize Clear ClearExtension ClearField CopyFrom DESCRIPTOR DiscardUnknownFields Extensions
    FindInitializationErrors FromString HasExtension HasField IsInitialized ListFields MergeFrom
    MergeFromString ParseFromString RegisterExtension SerializePartialToString SerializeToString
    SetInParent UnknownFields WhichOneof _ClearFieldArgType _HasFieldArgType
""".split()
_CLASH_ERRORS = ("assignment", "misc", "no-redef", "override")
# An async stub overrides its sync twin, and the types of grpc itself may not be installed.
_GRPC_ERRORS = (*_CLASH_ERRORS, "import", "overload-cannot-match", "type-arg")
# To pyright, a message's `DESCRIPTOR` narrows that of its base class.
_PYRIGHT_RULES = ("reportIncompatibleVariableOverride",)
_PYRIGHT_CLASH_RULES = (
    "reportIncompatibleMethodOverride",
    "reportInvalidTypeForm",
    "reportRedeclaration",
)


class Stubs:
    """Writes the stubs of a schema's modules."""

    def __init__(self, schema: Schema, private: bool) -> None:
        self._files = {file.descriptor.name: file for file in schema.files}
        self._descriptors = Descriptors(
            CodeGeneratorRequest(proto_file=[file.descriptor for file in schema.files])
        )
        self._stock = {
            file.module: file.installed
            for file in schema.files
            if not private and file.installed not in (None, file.module)
        }

    def locate(self, full_name: str) -> tuple[ProtoFile, list[str]]:
        """The file of a type such as `.shop.Order.Line`, and the type's path in its module."""
        proto = self._descriptors.message_to_fd[full_name]
        path = full_name.removeprefix(f".{proto.package}").lstrip(".").split(".")
        return self._files[proto.name], path

    def messages(self, file: ProtoFile) -> str:
        proto = file.descriptor
        writer = StubWriter(proto, self._descriptors, self.locate, grpc=False)
        writer.write_declarations()
        own = declarations.attributes(proto)
        exports = [
            f"from {module} import {name} as {name}"
            for name, module in self._exports(proto).items()
            if name not in own and not keyword.iskeyword(name)
        ]
        silenced = _CLASH_ERRORS if _has_clashes(proto) else ()
        return self._render(writer, f"The messages and enums of {proto.name}.", silenced, exports)

    def services(self, file: ProtoFile) -> str:
        proto = FileDescriptorProto()
        proto.CopyFrom(file.descriptor)
        for service in proto.service:
            service.name = identifier(service.name)
            for method in service.method:
                method.name = identifier(method.name)
        writer = StubWriter(proto, self._descriptors, self.locate, grpc=True)
        writer.write_clients_and_servers()
        return self._render(writer, f"The gRPC clients and servers of {proto.name}.", _GRPC_ERRORS)

    def _exports(self, proto: FileDescriptorProto) -> dict[str, str]:
        """The names that `import public` brings in, each with its module."""
        exports: dict[str, str] = {}
        for imported in public_imports(proto):
            file = self._files[imported]
            exports |= self._exports(file.descriptor)
            for name in declarations.attributes(file.descriptor):
                if not name.startswith("_") and name != "DESCRIPTOR":
                    exports[name] = file.module
        return exports

    def _render(
        self, writer: StubWriter, title: str, silenced: Sequence[str], exports: Sequence[str] = ()
    ) -> str:
        imports = writer.modules.used()
        return render(
            "protos/module.pyi.jinja",
            doc=f"{title}\n\n{writer.file_comment()}",
            silenced=silenced,
            pyright_rules=(*_PYRIGHT_RULES, *(_PYRIGHT_CLASH_RULES if silenced else ())),
            imports=[
                *(one.statement for one in imports if one.module not in self._stock),
                *exports,
            ],
            installed=[
                (one.statement, ModuleImport(module, one.alias).statement)
                for one in imports
                if (module := self._stock.get(one.module))
            ],
            body="\n".join(writer.lines).strip(),
        )


def _has_clashes(proto: FileDescriptorProto) -> bool:
    """Whether the stub has to declare some name twice, or against its base class."""
    for _, scope in declarations.scopes(proto):
        names = declarations.attributes(scope)
        names += [f"{one.name.upper()}_FIELD_NUMBER" for _, one in declarations.own_fields(scope)]
        names += [f"_{enum.name}" for enum in scope.enum_type]
        names += ["mro", *(["DESCRIPTOR"] if scope is proto else _CLASS_ATTRIBUTES)]
        if len(set(names)) < len(names):
            return True
    return False
