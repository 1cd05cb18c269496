"""A table as a folder of Parquet files, `<table>/<column>=<value>/part-N.parquet`."""

import binascii
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from ..runtime.outputs.arrow import arrow_stream
from ..runtime.outputs.parquet import encode_groups
from ..runtime.places import Place, Url, place_of
from ..runtime.table import AnyTable
from . import destination
from .atomic import STAGING, Drafts, Steps, blaming, copying, drafting, new_draft, remove_folder
from .console import report, some_of
from .options import Options
from .partitions import MOST_PARTITIONS, ONLY_NULL, Key, Partitions, folders_of, too_many
from .selection import column_named, partition_columns

_PART = r"([^/=]+=[^/]*/)*part-(0|[1-9]\d*)\.parquet"


class Parts:
    """The drafts that one input gives a data set, one for each partition in which it has rows."""

    def __init__(self, schema: Any, by: Sequence[str]) -> None:
        self.schema = schema
        """With the columns that make folders, which the files lack."""
        self.by = by
        self.unfit: Mapping[str, str] = {}
        self.drafts: dict[Key, str] = {}
        """Their names in the folder of drafts."""

    def writing(self, groups: Iterable[Any], staging: Place, name: str, are_all: bool) -> Steps:
        """`are_all` says that no other input has rows for the data set."""
        rest = iter(groups)
        if (first := next(rest, None)) is None:
            return
        partitions: Iterable[tuple[Key, Iterable[Any]]] = [((), chain([first], rest))]
        if self.by:
            partitions = found = Partitions(self.schema, self.by)
            yield from found.adding(chain([first], rest))
            for id_ in found.only_null() if are_all else ():
                yield from found.without(id_, ONLY_NULL)
            self.by, self.unfit = found.by, found.unfit
        schema = self.schema.empty_table().drop_columns(self.by).schema
        for key, own in partitions:
            chunks = encode_groups(schema, (group.drop_columns(self.by) for group in own))
            yield from copying(draft := new_draft(staging), chunks, name)
            self.drafts[key] = draft.name


class DataSets:
    """Those of one run, which take the place of all that earlier runs wrote for their tables."""

    def __init__(self, drafts: Drafts, options: Options) -> None:
        self._drafts, self._options = drafts, options
        self.staging, self.folder = drafts.staging, place_of(str(options.output))
        self.names: list[str] = []
        """Of the folders whose former parts are to go."""

    def writing(self, name: str, table: AnyTable) -> Steps:
        """The whole of a table."""
        schema, groups = arrow_stream(table)
        parts = Parts(schema, partition_columns(table, self._options))
        yield from parts.writing(groups, self.staging, str(self.folder / name), are_all=True)
        yield from self.adding(name, schema, {0: parts}, parts.unfit)

    def adding(
        self, name: str, schema: Any, numbered: Mapping[int, Parts], unfit: Mapping[str, str]
    ) -> Steps:
        """Parts that agree in all but their rows."""
        for id_, why in unfit.items():
            report(
                "warning", f"the column {id_} of {name} stays in the files, with no folders: {why}"
            )
        self.names.append(name)
        by = next((parts.by for parts in numbered.values() if parts.drafts), ())
        folders = folders_of(by, (key for parts in numbered.values() for key in parts.drafts))
        if len(folders) > MOST_PARTITIONS:
            raise too_many(by)
        _note_numbers_in_text(name, schema, by, folders)
        for number, parts in numbered.items():
            for key, draft in parts.drafts.items():
                path = self.folder / "/".join([name, *folders[key], f"part-{number}.parquet"])
                self._drafts.edits.append((path, self.staging / draft))
        if not folders:  # Readers still find its columns.
            empty = encode_groups(schema, [])
            yield from self._drafts.writing(self.folder / name / "part-0.parquet", empty)


@contextmanager
def replacing_data_sets(
    options: Options, inputs: Sequence[Place], tables: Collection[str]
) -> Iterator[DataSets]:
    """`tables` are the names of the folders that the run may have made from other input."""
    # A run for other tables may be writing to the same folder.
    label = f"-{binascii.crc32(ascii((sorted(tables), options.table)).encode()):08x}-"
    with drafting(place_of(str(options.output)), label) as drafts:
        yield (made := DataSets(drafts, options))
        with blaming(made.folder):
            names = dict.fromkeys([*made.names, *tables])
            former = [part for name in names for part in _former_parts(made.folder / name)]
            left = [each for each in _folders_in(made.folder) if each.startswith(STAGING + label)]
        destination.check_replacing(former, inputs)
        new = {path for path, _ in drafts.edits}
        drafts.edits[:0] = [(path, None) for path in former if path not in new]
        for name in left:
            if name != drafts.staging.name:
                remove_folder(made.folder / name)


def check_columns(tables: Sequence[AnyTable], options: Options) -> None:
    """Some table must have each column. The others do without its folders."""
    for name in options.partition_by or ():
        one = options._replace(partition_by=[name])
        lacking = [table for table in tables if not partition_columns(table, one)]
        if len(lacking) == len(tables):
            column_named(max(tables, key=lambda table: len(table.columns)), name)
        if lacking:
            names = some_of([table.name for table in lacking])
            report("note", f"tables that lack the column {name} get no folders for it: {names}")


def _note_numbers_in_text(name: str, schema: Any, by: Sequence[str], keys: Collection[Key]) -> None:
    for at, id_ in enumerate(by):
        texts = [text for key in keys if (text := key[at]) is not None]
        if schema.field(id_).type == "string" and all(
            re.fullmatch(r"-?\d+|0[xX][\da-fA-F]+", text) for text in texts
        ):
            report(
                "note",
                f"the column {id_} of {name} is text such as {texts[0]!r}, which readers take for"
                " a number unless they are told its type",
            )


def _former_parts(folder: Place) -> list[Place]:
    """Warns of the Parquet files that something else has put among them."""
    found: Mapping[str, Place]
    if isinstance(folder, Url):
        found = folder.below
    else:
        found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.parquet")}
    parts = {name: file for name, file in found.items() if re.fullmatch(_PART, name)}
    if others := sorted(name for name in found.keys() - parts if name.endswith(".parquet")):
        message = f"readers will add the rows of other files in this folder: {some_of(others)}"
        report("warning", message, str(folder))
    return list(parts.values())


def _folders_in(folder: Place) -> list[str]:
    if isinstance(folder, Path):
        return os.listdir(folder)
    with folder.store() as (store, path):
        store.invalidate_cache()
        return [name.rstrip("/").rpartition("/")[2] for name in store.ls(path, detail=False)]
