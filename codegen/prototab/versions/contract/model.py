"""What a package promises its users, and the words for how two such promises differ.

A stored contract may lack any field that has a default. None then says that the fact is unknown.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.project.rules import Bump, Change
from prototab.schemas.config import Waiver


@dataclass(frozen=True)
class ColumnContract:
    id: str
    label: str
    type: str
    kind: str
    role: str
    attribute: str
    series: bool
    conditional: bool
    doc: str
    source: str
    functions: tuple[str, ...] = ()
    """The spec functions that it calls, also through others, each as `name digest`."""
    nullable: bool | None = None
    cell_type: str | None = None
    """As `kind`, with nested types spelt out."""
    grows: bool = False
    """Whether its integers take a wider type in Arrow if their values need one."""
    meaning: str | None = None
    """A digest of how its cells are computed, whatever the spelling."""
    series_ids: str | None = None
    """For a series, such a digest of its columns' ids."""
    total: str | None = None


@dataclass(frozen=True)
class PropertyContract:
    name: str
    type: str
    conditional: bool
    source: str
    functions: tuple[str, ...] = ()
    meaning: str | None = None


@dataclass(frozen=True)
class TableContract:
    name: str
    row_class: str
    group: str
    """The entry that repeats it for each item, if one does."""
    placeholder: bool
    conditional: bool
    doc: str
    source: str
    columns: tuple[ColumnContract, ...]
    properties: tuple[PropertyContract, ...]
    functions: tuple[str, ...] = ()
    meaning: str | None = None
    """As a column's, of its rows and its condition."""
    keys: str | None = None
    """In a group, such a digest of the keys that name its repetitions."""


@dataclass(frozen=True)
class ParamContract:
    name: str
    type: str
    """As a spec writes it."""
    default: str | None = None
    """In Python's spelling; None if it is required."""
    doc: str = ""


@dataclass(frozen=True)
class ToolContract:
    name: str
    formerly: tuple[str, ...]
    input: str
    """As a spec writes it; empty for a tool that is only declared."""
    inside: tuple[str, ...]
    files: tuple[str, ...]
    json: str
    trace: bool
    doc: str
    source: str
    tables: tuple[TableContract, ...]
    functions: tuple[str, ...] = ()
    unset: str = "null"
    """What an unset field reads as in its own spec."""
    defaults: str | None = ""
    """A digest of the fields that `unset: default` applies to, also in layouts and functions."""
    reader: str | None = None
    framing: str = ""
    meaning: str | None = None
    """As a column's, of its trace."""
    params: tuple[ParamContract, ...] = ()
    marks: tuple[str, ...] = ()
    growing: bool = False
    by_folder: bool = False


@dataclass(frozen=True)
class PackageContract:
    """What a prototab project has beyond its schemas."""

    name: str
    pool: str
    code: str
    """A digest of the generated code, apart from its version."""
    tools: tuple[ToolContract, ...]
    converts_tables: bool = True
    """Whether it has `TOOLS` and a command."""
    hex_fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contract:
    files: tuple[FileDescriptorProto, ...]
    """Its own schemas, not those that it only imports."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """The Python module of each file, where that is known."""
    package: PackageContract | None = None


@dataclass(frozen=True)
class Comparison:
    changes: tuple[Change, ...] = ()
    """The gravest first."""
    unused_waivers: tuple[Waiver, ...] = ()
    shared_messages: int | None = None
    """How many messages were compared, if only those of both sides were."""

    @property
    def bump(self) -> Bump:
        return max((change.bump for change in self.changes), default=Bump.NONE)
