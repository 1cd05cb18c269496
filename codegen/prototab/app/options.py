"""What the user asks of `convert` and `compare`."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..runtime.inputs import Inferred
from ..runtime.tables.shape import SortKey, TimeUnit


class Options(NamedTuple):
    inputs: Sequence[str]
    tool: str | None = None
    table: str | None = None
    format: str | None = None
    output: str | None = None
    partition_by: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    sort: Sequence[SortKey] | None = None
    limit: int | None = None
    drop_empty: bool = False
    raw: bool = False
    time_unit: TimeUnit | None = None
    jobs: int | None = None
    scheduler: str | None = None
    settings: Sequence[tuple[str, str]] = ()
    sql: str | None = None
    framing: str | None = None
    skip_bad: bool = False
    hex_fields: Sequence[str] = ()
    base64_fields: Sequence[str] = ()
    schema_ids: Sequence[tuple[str, str]] = ()
    params: Sequence[tuple[str, str]] = ()
    merge: bool = False
    opened: Mapping[str, Any] = {}
    """The pipes that are open already, by name."""
    opener: Callable[[Any, Any], Any] | None = None
    """Gets at the records of a file that is a container."""
    protected: Sequence[str] = ()
    """Files beside the inputs that no output may replace: those of the schema and the spec."""
    inference: Inferred | None = None
    inferred: bool = False
    """Whether the tables were made from a schema, so that their order and number mean little."""
    vacant: Sequence[str] = ()
    """The tables that were not compiled, as the input gives them no rows."""
    planned: Mapping[str, Sequence[Any]] = {}
    """The jobs and failures of each input, if they are settled already."""

    @property
    def named_columns(self) -> list[str]:
        return [*(self.columns or ()), *(key.column for key in self.sort or ())]

    @property
    def selects(self) -> bool:
        cuts = self.named_columns or self.limit is not None or self.drop_empty
        return bool(self.table or self.sql or cuts)

    @property
    def needs_all_rows(self) -> bool:
        """Whether what is written of one file depends on the rows of the others."""
        return bool(self.sql or self.sort or self.limit is not None or self.drop_empty)

    @property
    def to_folder(self) -> bool:
        return (self.output or "").endswith(("/", os.sep))


def column_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def sort_keys(text: str) -> list[SortKey]:
    """`a desc` as in specs, or `a:desc` or `-a`, which need no quotes."""
    keys = []
    for part in column_names(text):
        if match := re.fullmatch(r"(.+?)[\s:]+(asc|desc)", part, re.IGNORECASE):
            keys.append(SortKey(match[1], match[2].lower() == "desc"))
        else:
            keys.append(SortKey(part.removeprefix("-"), part.startswith("-")))
    return keys
