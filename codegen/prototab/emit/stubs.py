"""Stubs from mypy-protobuf, with their imports, comments and names corrected."""

import keyword
from collections.abc import Mapping

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from mypy_protobuf.main import Descriptors, PkgWriter

from prototab.emit import escape
from prototab.emit.aliases import ModuleImport, ModuleImports
from prototab.emit.templates import render
from prototab.model.schema import ProtoFile, Schema


class Stubs:
    """Writes the stubs of a schema's modules."""

    def __init__(self, schema: Schema, private: bool) -> None:
        self._private = private
        self._files = {file.descriptor.name: file for file in schema.files}
        self._descriptors = Descriptors(
            CodeGeneratorRequest(proto_file=[file.descriptor for file in schema.files])
        )

    def messages(self, file: ProtoFile) -> str:
        proto = file.descriptor
        writer = _Writer(proto, self._descriptors, self._files, grpc=False)
        writer.write_module_attributes()
        deprecated = proto.options.deprecated
        writer.write_enums(proto.enum_type, "", [proto.ENUM_TYPE_FIELD_NUMBER], deprecated)
        writer.write_messages(
            proto.message_type,
            "",
            [proto.MESSAGE_TYPE_FIELD_NUMBER],
            deprecated,
            proto.options.features.field_presence,
        )
        writer.write_extensions(proto.extension, [proto.EXTENSION_FIELD_NUMBER])
        return self._render(writer, f"The messages and enums of {proto.name}.")

    def _render(self, writer: "_Writer", title: str) -> str:
        stock = (
            {} if self._private else {f.module: f.installed for f in writer.used if f.requirement}
        )
        imports = writer.modules.used()
        return render(
            "protos/module.pyi.jinja",
            doc=f"{title}\n\n{writer.file_comment()}",
            silenced=[],
            imports=[one.statement for one in imports if one.module not in stock],
            installed=[
                (one.statement, ModuleImport(module, one.alias).statement)
                for one in imports
                if (module := stock.get(one.module))
            ],
            body="\n".join(writer.lines).strip(),
        )


class _Writer(PkgWriter):
    def __init__(
        self,
        proto: FileDescriptorProto,
        descriptors: Descriptors,
        files: Mapping[str, ProtoFile],
        grpc: bool,
    ) -> None:
        super().__init__(
            proto,
            descriptors,
            readable_stubs=False,
            relax_strict_optional_primitives=False,
            use_default_deprecation_warnings=True,
            generate_concrete_servicer_stubs=True,
            grpc=grpc,
        )
        self._files = files
        self.modules = ModuleImports()
        self.used: list[ProtoFile] = []

    def file_comment(self) -> str:
        return "\n".join(self._get_comments([self.fd.PACKAGE_FIELD_NUMBER]))

    def _import(self, path: str, name: str) -> str:
        if path == "warnings" or name in ("Never", "Self"):
            path = "typing_extensions"
        elif path == "typing_extensions":
            path = "typing"
        return f"{self.modules.alias(path)}.{name}"

    def _import_message(self, name: str) -> str:
        proto = self.descriptors.message_to_fd[name]
        if proto.name == self.fd.name and not self.grpc:
            return str(super()._import_message(name))
        parts = name.removeprefix(f".{proto.package}").lstrip(".").split(".")
        spelt = [f"_r_{part}" if keyword.iskeyword(part) else part for part in parts]
        self.used.append(file := self._files[proto.name])
        return self._import(file.module, ".".join(spelt))

    def _write_line(self, line: str, *args: object) -> None:
        super()._write_line(line.removesuffix("  # noqa: Y015"), *args)

    def _write_comments(self, scl: list[int]) -> bool:
        if has_comments := bool(self._has_comments(scl)):
            text = "\n".join(self._get_comments(scl))
            self.lines.append(self.indent + escape.docstring(text, len(self.indent)))
        return has_comments
