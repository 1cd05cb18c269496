"""A schema's messages, ready to parse with, and found by the names that people give."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import Descriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.schemas.diagnostics import fault, suggest


class Schemas:
    """The messages of a schema, ready to parse with."""

    def __init__(
        self,
        files: Sequence[FileDescriptorProto],
        own: Sequence[str],
        hex_fields: Sequence[str] = (),
        base64_fields: Sequence[str] = (),
        warnings: Sequence[str] = (),
    ) -> None:
        """Each file comes after its imports. `own` names those that were not only imported."""
        self.own, self.warnings = own, warnings
        self.hex_fields, self.base64_fields = hex_fields, base64_fields
        self.files: list[FileDescriptorProto] = []
        self.pool = descriptor_pool.DescriptorPool()
        self._files: dict[str, Any] = {}
        digest = hashlib.sha256(ascii((own, hex_fields, base64_fields)).encode())
        # Of two sources that both hold a file, the first counts.
        for file in (file for file in files if file.name not in self._files):
            try:
                added = self.pool.AddSerializedFile(data := file.SerializeToString())
            except TypeError as error:
                raise fault(
                    None, f"{file.name} does not go with the other files: {error}"
                ) from None
            self._files[file.name] = added
            self.files.append(file)
            digest.update(data)
        self.key = digest.hexdigest()

    @cached_property
    def messages(self) -> list[Descriptor]:
        """Its own come first. Of protobuf's, only those that were asked for."""
        own = set(self.own)
        imported = (file.name for file in self.files if file.name not in own)
        names = [*self.own, *(n for n in imported if not n.startswith("google/protobuf/"))]
        files = (self._files[name] for name in names)
        return [
            each for file in files for each in _with_nested(file.message_types_by_name.values())
        ]

    def comment(self, message: Descriptor) -> str:
        """What its `.proto` file says of it, if the schema was read with its comments."""
        return self._comments.get(message.full_name, "")

    @cached_property
    def _comments(self) -> dict[str, str]:
        from prototab.schemas.protos.comments import from_source_info

        return {
            f"{file.package}.{name}".lstrip("."): text
            for file in self.files
            for name, text in from_source_info(file).items()
        }

    def message(self, name: str) -> Descriptor:
        """By its full name, or by as much of its end as tells it from the others."""
        name = name.strip().removeprefix(".")
        names = [message.full_name for message in self.messages]
        alike = [full for full in names if f".{full}".endswith(f".{name}")]
        try:
            found: Descriptor = self.pool.FindMessageTypeByName(name)
            return found
        except (KeyError, TypeError, UnicodeError):
            pass
        if len(alike) == 1:
            return self.messages[names.index(alike[0])]
        if alike:
            raise fault(None, f"`{name}` may be {listed(alike)}", "write the full name")
        hint = suggest(name, names if "." in name else (each.name for each in self.messages))
        raise fault(None, f"the schema has no message `{name}`", hint)


def listed(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _with_nested(messages: Any) -> Iterator[Descriptor]:
    for message in messages:
        if not message.GetOptions().map_entry:
            yield message
            yield from _with_nested(message.nested_types)
