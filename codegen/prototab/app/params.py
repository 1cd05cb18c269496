"""`--param NAME=VALUE`: from text to the values of each tool, checked once for all its files."""

from collections.abc import Collection, Iterator, Sequence

from ..runtime.converter import Converter
from ..runtime.inputs import Input
from ..runtime.params import Param
from ..runtime.places import Place, place_of
from ..runtime.table import TablesByName
from .console import UsageError, did_you_mean

Written = Sequence[tuple[str, str]]


def check_names(converters: Collection[Converter[TablesByName]], written: Written) -> None:
    """The files of a folder may imply many tools, and each takes the parameters that it has."""
    known = list(dict.fromkeys(p.name for converter in converters for p in converter.params))
    for name, _ in written:
        if name not in known:
            hint = f"{did_you_mean(name, known)} (there are: {', '.join(known) or 'none'})"
            raise UsageError(f"--param: no parameter {name!r}{hint}")


def with_params(converter: Converter[TablesByName], written: Written) -> Converter[TablesByName]:
    values: dict[str, object] = {}
    for param in converter.params:
        if texts := [text for name, text in written if name == param.name]:
            try:
                values[param.name] = _value(param, texts)
            except ValueError as error:
                raise UsageError(f"--param: {error}") from None
        elif param.required:
            raise UsageError(f"{converter.name} needs --param {param.name}=VALUE")
    return converter.given(**values)


def _value(param: Param, texts: Sequence[str]) -> object:
    """A list may be given in several options. Of any other value, the last counts."""
    value = param.from_text(",".join(texts) if param.many else texts[-1])
    return value if isinstance(param.kind, Input) else param.checked(value)


def second_inputs(converter: Converter[TablesByName] | None, written: Written) -> Iterator[Place]:
    params = converter.params if converter else ()
    names = {param.name for param in params if isinstance(param.kind, Input)}
    return (place_of(text) for name, text in written if name in names)
