"""Finds the column that a name stands for, and says which columns are likely to hold records."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from prototab.api.containers import container_of, sheets_of
from prototab.api.containers.sheet import Sheet, cells_of
from prototab.api.containers.stored import unpacked
from prototab.runtime.inputs.choice import Question, choose_records
from prototab.runtime.inputs.content import CHUNK, Content, of_bytes, open_content
from prototab.runtime.inputs.decoding import head_text, printable
from prototab.runtime.inputs.field_names import field_named
from prototab.runtime.places import Url, named
from prototab.schemas.messages import listed

_CSV_NAME = re.compile(r"(?i).*\.[ct]sv(\.\w+)?")


def column_named(sheets: Sequence[Sheet], name: str) -> tuple[Sheet, str]:
    """A table's name may be left out if only one has the column, and letter case may differ."""
    every = [(sheet, column) for sheet in sheets for column in sheet.columns]
    ways: list[Callable[[Sheet, str], bool]] = [
        lambda sheet, column: full_name(sheet, column) == name,
        lambda _, column: column == name,
        lambda sheet, column: name.lower() in (full_name(sheet, column).lower(), column.lower()),
    ]
    for way in ways:
        if len(found := [each for each in every if way(*each)]) == 1:
            return found[0]
        if found:
            raise ValueError(f"the column {name!r} may be {_listed(found)}")
    raise ValueError(f"there is no column {name!r}; {_advice(sheets, likely_columns(sheets))}")


def refusal(data: object, messages: Sequence[Any] = ()) -> str | None:
    """Why a container cannot be read as records. None for any other input, which stays unread.

    JSON Lines may be records themselves, unless a column holds one of the `messages`.
    """
    name = named(os.fspath(data)) if isinstance(data, str | os.PathLike) else ""
    try:
        head = _head(data, name)
    except (OSError, ValueError):
        return None
    if (container := container_of(head)) is None:
        return None
    start = f"the input is {container.what}; name the column of its records with --from-column"
    try:
        lines = head_text(head, "replace").rpartition("\n")[0].encode()
        sheets = sheets_of(data if container.mark else lines)
        likely = likely_columns(sheets, messages if container.module == "jsonl" else ())
    except (ValueError, ModuleNotFoundError) as error:
        return f"{start}; {error}" if container.mark else None
    is_plain = container.mark or (container.module == "csv" and _CSV_NAME.fullmatch(name))
    if container.module == "csv" and not all(map(_is_heading, sheets[0].columns)):
        return None
    if is_plain or (likely and (len(sheets[0].columns) > 1 or container.module != "csv")):
        return f"{start}; {_advice(sheets, likely)}"
    return None


def _head(data: object, name: str) -> bytes:
    if isinstance(data, Content):
        return unpacked(data.preview()).peek(CHUNK)
    if isinstance(data, bytes):
        return unpacked(of_bytes(data)).peek(CHUNK)
    if isinstance(name, Url):
        return _head(open_content(name), name)
    if not os.path.isfile(name):
        return b""
    with open(name, "rb") as file:
        return unpacked(Content(file.read)).peek(CHUNK)


def _is_heading(name: str) -> bool:
    """A file of records in base64 or hex has no header, whatever it is called."""
    from prototab.api.columns.cells import likely_records

    return len(name) < 8 or not likely_records([name])


def likely_columns(
    sheets: Sequence[Sheet], messages: Sequence[Any] = ()
) -> list[tuple[Sheet, str]]:
    from prototab.api.columns.cells import likely_records

    found = []
    for sheet in sheets:
        if (batch := next(sheet.batches(), None)) is None:
            continue
        for column in sheet.columns:
            type_ = str(sheet.arrow_types.get(column, "binary"))
            if re.search("binary|string", type_) and not re.search("list|struct|map", type_):
                records = likely_records(cells_of(batch, column))
                if records and (not messages or _holds(messages, column, records)):
                    found.append((sheet, column))
    return found


def _holds(messages: Sequence[Any], column: str, records: Sequence[bytes]) -> bool:
    if not any(field_named(message, column) for message in messages):
        with suppress(ValueError):
            readings = choose_records(Question(messages), records).readings
            return any(each.fields and not (each.fault or each.unknown) for each in readings)
    return False


def _advice(sheets: Sequence[Sheet], likely: Sequence[tuple[Sheet, str]]) -> str:
    if likely:
        return f"likely: {_listed(likely)}"
    every = [(sheet, column) for sheet in sheets for column in sheet.columns]
    return f"it has: {_listed(every) or 'no columns'}"


def full_name(sheet: Sheet, column: str) -> str:
    return f"{sheet.name}.{column}" if sheet.name else column


def _listed(columns: Sequence[tuple[Sheet, str]]) -> str:
    return listed([printable(full_name(*each)) for each in columns])
