"""The messages that an input might hold."""

from collections.abc import Sequence

from google.protobuf.descriptor import Descriptor

from prototab.runtime.descriptors import is_repeated, known_fields
from prototab.runtime.errors import ConversionError
from prototab.schemas.messages import listed


class Candidates:
    """Messages that hold nothing but the very same messages, in the same way, count as one."""

    def __init__(self, messages: Sequence[Descriptor]) -> None:
        self.every = messages
        self._groups: dict[object, list[Descriptor]] = {}
        for message in sorted(messages, key=lambda message: len(message.name)):
            self._groups.setdefault(_contents(message), []).append(message)
        self.distinct = [first for first, *_ in self._groups.values()]

    def alike(self, message: Descriptor) -> list[Descriptor]:
        """The others that would give the same tables below the first."""
        return [each for each in self._groups.get(_contents(message), ()) if each != message]

    def only_one(
        self, fitting: Sequence[Descriptor], what_fits: str, option: str = "--message"
    ) -> Descriptor:
        if len(fitting) > 1:
            names = listed(sorted(message.full_name for message in fitting))
            raise ConversionError(f"{what_fits} several messages: {names}; choose with {option}")
        return fitting[0]


def _contents(message: Descriptor) -> object:
    fields = known_fields(message)
    if fields and all(field.message_type for field in fields):
        return tuple((f.number, f.name, is_repeated(f), f.message_type) for f in fields)
    return message
