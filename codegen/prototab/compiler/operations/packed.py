"""Numbers that are packed into bytes."""

from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import Constant, Cost, Expression, Ruling, constant
from prototab.compiler.operations.declaring import function, operation, wrong
from prototab.compiler.operations.type_rules import Misuse
from prototab.schemas.diagnostics import suggest

ITEMS: dict[str, tuple[t.Type, str]] = {
    "float32": (t.FLOAT32, "f"),
    "float64": (t.FLOAT, "d"),
    "float16": (t.FLOAT, "e"),
    "int8": (t.INT32, "b"),
    "int16": (t.INT32, "h"),
    "int32": (t.INT32, "i"),
    "int64": (t.INT64, "q"),
    "uint8": (t.UINT32, "B"),
    "uint16": (t.UINT32, "H"),
    "uint32": (t.UINT32, "I"),
    "uint64": (t.UINT64, "Q"),
    "bool": (t.BOOL, "?"),
}
"""By NumPy's name: the type of the field that would hold it, and its code in `struct`."""


@function("numbers")
@operation(cost=Cost.LINEAR)
def numbers(data: Expression, type: Expression) -> Ruling:
    """Null if the bytes do not divide into whole numbers."""
    if not isinstance(data.type, t.BytesType):
        raise wrong("numbers", "bytes", data.type)
    if not (isinstance(type, Constant) and isinstance(name := type.value, str)):
        hint = 'write it out, as in `numbers(data, "float32")`; choose among several with `if`'
        raise Misuse("the type of `numbers` cannot come from the data", hint)
    if name == "bfloat16":
        return bfloat16_numbers(data)
    if name not in ITEMS:
        hint = suggest(name, [*ITEMS, "bfloat16"])
        raise Misuse(f"`numbers` does not know the type `{name}`", hint)
    item, code = ITEMS[name]
    return t.ListType(item, nullable=True), [data, constant(code)]


@operation("numbers", cost=Cost.LINEAR)
def bfloat16_numbers(data: Expression) -> Ruling:
    return t.ListType(t.FLOAT, nullable=True)
