"""mypy-protobuf, without its own custom options.

It claims the field options 1151 to 1154, but other protos use them too, such as googleapis'
`operation_response_field`. Once registered, they would be misread throughout this process.
"""

import sys
from types import ModuleType, SimpleNamespace
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto

__all__ = ["Descriptors", "PkgWriter", "without_options"]


class _Unset(ModuleType):
    """Stands in for the options' module, for a field's options, and for each of their values."""

    casttype = keytype = valuetype = options = ""

    def __getitem__(self, extension: object) -> "_Unset":
        return self

    def __bool__(self) -> bool:
        return False


_UNSET = _Unset("mypy_protobuf.extensions_pb2")
_NO_OPTIONS = SimpleNamespace(Extensions=_UNSET)

sys.modules.setdefault(_UNSET.__name__, _UNSET)
from mypy_protobuf.main import Descriptors, PkgWriter  # noqa: E402


def without_options(field: FieldDescriptorProto, single: bool = False) -> Any:
    """What mypy-protobuf needs to know of a field, to give its type or that of a `single` item."""
    label = field.LABEL_OPTIONAL if single else field.label
    return SimpleNamespace(
        type=field.type, type_name=field.type_name, label=label, options=_NO_OPTIONS
    )
