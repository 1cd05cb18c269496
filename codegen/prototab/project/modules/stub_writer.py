"""mypy-protobuf's writer, with its imports, comments and awkward names corrected.

It overrides private methods, which is one reason why mypy-protobuf is pinned.
"""

import copy
import keyword
import re
from collections.abc import Callable, Iterable

from google.protobuf import descriptor_pb2 as pb

from prototab.compiler.backends import escape
from prototab.project.modules.aliases import ModuleImports
from prototab.project.modules.stub_library import Descriptors, PkgWriter, without_options
from prototab.schemas import declarations
from prototab.schemas.schema import ProtoFile

_LINTER_COMMENT = re.compile(r"  # (noqa: Y015|type: ignore\[.*\])$")
_COMMENT_MARGIN = re.compile(r"^/* ?", re.MULTILINE)
# The library declares these, and the modules lack them.
_ABSENT = re.compile(r"GRPC(_GENERATED)?_VERSION: str|V: \S+ = ValueType|@\S+\.type_check_only")
# The library's aliases are not in the module either, so they are made private.
_ALIAS = re.compile(r"^(?=Global___\w+: \S+\.TypeAlias = )")
_STAND_INS = {".google.protobuf.Timestamp": "datetime", ".google.protobuf.Duration": "timedelta"}


class StubWriter(PkgWriter):
    """Collects a stub's body in `lines`, and its imports in `modules`."""

    def __init__(
        self,
        proto: pb.FileDescriptorProto,
        descriptors: Descriptors,
        locate: Callable[[str], tuple[ProtoFile, list[str]]],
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
        self._locate = locate
        self._inner_names = {
            name
            for path, scope in declarations.scopes(proto)
            for name in (declarations.attributes(scope) if path else ())
        }
        methods = [method.name for service in proto.service for method in service.method]
        self.modules = ModuleImports(
            [*self._inner_names, *declarations.attributes(proto), *methods]
        )

    def write_declarations(self) -> None:
        proto, options = self.fd, self.fd.options
        self.write_module_attributes()
        self.write_enums(proto.enum_type, "", [proto.ENUM_TYPE_FIELD_NUMBER], options.deprecated)
        self.write_messages(
            proto.message_type,
            "",
            [proto.MESSAGE_TYPE_FIELD_NUMBER],
            options.deprecated,
            options.features.field_presence,
        )
        self.write_extensions(proto.extension, [proto.EXTENSION_FIELD_NUMBER])

    def write_clients_and_servers(self) -> None:
        proto = self.fd
        self.write_grpc_iterator_type()
        self.write_grpc_servicer_context()
        self.write_grpc_services(
            proto.service, [proto.SERVICE_FIELD_NUMBER], proto.options.deprecated
        )

    def file_comment(self) -> str:
        places = ("PACKAGE", "SYNTAX", "EDITION")
        paths = ([getattr(self.fd, f"{place}_FIELD_NUMBER")] for place in places)
        return next(filter(None, map(self._comment, paths)), "")

    def write_enums(
        self,
        enums: Iterable[pb.EnumDescriptorProto],
        prefix: str,
        scl_prefix: list[int],
        file_deprecated: bool,
    ) -> None:
        path = prefix.split(".")
        prefix = _spell(path)
        # In `message Kind { enum Kind {...} }`, the inner name hides the outer one.
        if path[0] in self._inner_names:
            prefix = f"_Global___{prefix}"
        super().write_enums(enums, prefix, scl_prefix, file_deprecated)

    def write_stringly_typed_fields(
        self, desc: pb.DescriptorProto, file_field_presence: pb.FeatureSet.FieldPresence.ValueType
    ) -> None:
        """In editions, the library would offer `HasField` for repeated fields."""
        if self.fd.syntax == "editions":
            desc = copy.deepcopy(desc)
            for field in desc.field:
                if field.label == field.LABEL_REPEATED:
                    field.options.features.field_presence = pb.FeatureSet.IMPLICIT
        super().write_stringly_typed_fields(desc, file_field_presence)

    def python_type(self, field: pb.FieldDescriptorProto, generic_container: bool = False) -> str:
        """The library asks for a `generic_container` for a constructor's argument."""
        if not generic_container:
            return super().python_type(without_options(field))
        entry = self.descriptors.messages.get(field.type_name)
        if entry is not None and entry.options.map_entry:
            key, value = (self._accepted(part, in_map=True) for part in entry.field)
            return f"{self._import('collections.abc', 'Mapping')}[{key}, {value}]"
        if field.label == field.LABEL_REPEATED:
            return f"{self._import('collections.abc', 'Iterable')}[{self._accepted(field)}]"
        return self._accepted(field)

    def _accepted(self, field: pb.FieldDescriptorProto, in_map: bool = False) -> str:
        """The types that a constructor takes for one value of a field."""
        types = [super().python_type(without_options(field, single=True))]
        if field.type == field.TYPE_ENUM:
            types.append(self._builtin("str"))
        elif field.type in (field.TYPE_MESSAGE, field.TYPE_GROUP):
            anything = self._import("typing", "Any")
            if field.type_name in _STAND_INS and not in_map:
                types.append(self._import("datetime", _STAND_INS[field.type_name]))
            elif field.type_name == ".google.protobuf.ListValue" and not in_map:
                types.append(f"{self._builtin('list')}[{anything}]")
            mapping = self._import("collections.abc", "Mapping")
            types.append(f"{mapping}[{self._builtin('str')}, {anything}]")
        return " | ".join(types)

    def _import(self, path: str, name: str) -> str:
        if path == "warnings":
            path = "typing_extensions"
        elif name == "TypeAlias":
            path = "typing"
        return f"{self.modules.alias(path)}.{name}"

    def _import_message(self, name: str) -> str:
        file, path = self._locate(name)
        if file.descriptor.name == self.fd.name and not self.grpc:
            return f"_Global___{_spell(path)}"
        return self._import(file.module, _spell(path))

    def _write_line(self, line: str, *args: object) -> None:
        line = line.format(*args) if args else line
        if "  # " in line:
            line = _LINTER_COMMENT.sub("", line)
        if line.endswith(" = ...,") and not line.endswith(" | None = ...,"):
            line = line.replace(" = ...,", " | None = ...,")  # It leaves any field unset.
        line = _ALIAS.sub("_", line)
        if line.startswith("self_,"):
            receiver = "self_"
            while receiver in self._inner_names:
                receiver += "_"
            line = line.replace("self_", receiver, 1)
        # An extension may be named like a keyword.
        if not keyword.iskeyword(line.partition(":")[0]) and not _ABSENT.fullmatch(line):
            self.lines.append(self.indent + line if line else "")

    def _comment(self, path: Iterable[int]) -> str:
        location = self.source_code_info_by_scl.get(tuple(path))
        if location is None:
            return ""
        detached = location.leading_detached_comments[-1:]
        blocks = (*detached, location.leading_comments, location.trailing_comments)
        # protoc keeps the last character of `/**` and `///`.
        texts = (_COMMENT_MARGIN.sub("", block.removeprefix("*")).strip() for block in blocks)
        return "\n\n".join(filter(None, texts))

    def _has_comments(self, scl: list[int]) -> bool:
        return bool(self._comment(scl))

    def _write_comments(self, scl: list[int]) -> bool:
        if text := self._comment(scl):
            self.lines.append(self.indent + escape.docstring(text, len(self.indent)))
        return bool(text)


def _spell(path: Iterable[str]) -> str:
    """A type's dotted name in a stub, where a keyword cannot name a class."""
    return ".".join(f"_r_{part}" if keyword.iskeyword(part) else part for part in path)
