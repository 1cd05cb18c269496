"""The `[tool.prototab]` table of a project."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from prototab.schemas.diagnostics import Position

RELEASES = "releases"
"""The project's folder of release records."""
CONTRACT = "contract.json"
"""The file of a package that says what it promises."""
SUPPORT_COPY = "_runtime"
"""The folder of a package that holds its copy of the support code."""
NEWEST_FORMAT = 2


@dataclass(frozen=True)
class Plugin:
    """A protoc plugin to run as well."""

    name: str
    out: str
    options: tuple[str, ...] = ()
    path: str | None = None
    """Its program, if that is not `protoc-gen-<name>` on PATH."""


@dataclass(frozen=True)
class Author:
    name: str
    email: str


@dataclass(frozen=True)
class Waiver:
    """Accepts changes without the bump that their rule asks for. Rule and subject may be globs."""

    rule: str
    subject: str
    reason: str


@dataclass(frozen=True)
class Config:
    """Settings with their defaults filled in. Paths are as written, relative to `root`."""

    root: Path
    package: str
    version: str = "0.1.0"
    format: int = NEWEST_FORMAT
    """The format of the specs that name none. Only their reader looks at it."""
    unset: Literal["null", "default"] | None = None
    """What an unset field reads as, in the specs that do not say."""
    protos: tuple[str, ...] = ("protos",)
    specs: str = "specs"
    output: str = "generated"
    has_distribution: bool = True
    """The setting `distribution`. Without one, the output is the package's folder alone."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    """Proto files of installed distributions, which specs may use."""
    hex_fields: tuple[str, ...] = ()
    base64_fields: tuple[str, ...] = ()
    """The bytes fields, by name or full name, that are hex in text."""
    modules: tuple[tuple[str, str], ...] = ()
    """Folders of protos, each with the Python package of its modules. "." is the import root."""
    pool: Literal["default", "private"] = "default"
    runtime: Literal["copy", "import"] = "copy"
    """Whether the package holds its own support code, or takes prototab's."""
    helpers: str | None = None
    templates: str | None = None
    typescript: str | None = None
    """The file for the TypeScript types of the tools' JSON."""
    plugins: tuple[Plugin, ...] = ()
    description: str = ""
    license: str = ""
    license_files: tuple[str, ...] = ()
    authors: tuple[Author, ...] = ()
    urls: tuple[tuple[str, str], ...] = ()
    dependencies: tuple[str, ...] = ()
    unstable: tuple[str, ...] = ()
    """Globs of the proto packages whose changes are at most minor."""
    waivers: tuple[Waiver, ...] = ()
    rules: tuple[tuple[str, str], ...] = ()
    """The rules of `diff` whose bump the project sets, each with that bump."""
    positions: Mapping[str, Position] = field(default_factory=dict, compare=False, repr=False)
    """Where each key is written, by its dotted name below `tool.prototab`."""

    @property
    def distribution(self) -> str:
        """The name of the generated distribution, and of its command."""
        return "-".join(part.strip("_") for part in self.package.split(".")).replace("_", "-")

    @property
    def package_path(self) -> str:
        """The package's folder, from the output folder."""
        return self.package.replace(".", "/")

    @property
    def generated_folder(self) -> str:
        """The folder that holds only what is generated, and so no sources."""
        if self.has_distribution:
            return self.output
        return Path(self.output, self.package_path).as_posix()

    def support(self, own: str) -> str:
        """The package of the support code, for a module whose own package's names start `own`."""
        return f"{own}{SUPPORT_COPY}" if self.runtime == "copy" else "prototab"

    def position(self, key: str = "") -> Position:
        """Where `key` is set, or else the nearest table around it."""
        while key and key not in self.positions:
            key = key.rpartition(".")[0]
        return self.positions.get(key, Position("pyproject.toml"))
