"""What a loaded message or file leads to."""

from typing import Any

from prototab.runtime.descriptors import known_fields


def messages_below(root: Any) -> list[Any]:
    """The root, and each message that it can hold."""
    found = {root: None}
    for message in (pending := [root]):
        for field in known_fields(message):
            if field.message_type and field.message_type not in found:
                found[field.message_type] = None
                pending.append(field.message_type)
    return pending


def files_behind(root: Any) -> list[Any]:
    """A file and all that its messages need, loaded extensions too. Each follows its imports."""
    ordered: dict[str, Any] = {}

    def add(file: Any) -> None:
        if file.name not in ordered:
            for imported in file.dependencies:
                add(imported)
            ordered[file.name] = file

    add(root)
    messages = list(root.message_types_by_name.values())
    seen = set(messages)
    for message in messages:
        fields = known_fields(message)
        for extension in (field for field in fields if field.is_extension):
            add(extension.file)
        inner = [*message.nested_types, *(field.message_type for field in fields)]
        messages += (new := [each for each in inner if each and each not in seen])
        seen.update(new)
    return list(ordered.values())
