"""The distribution that a package without one of its own is part of: the `[project]` table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from prototab.project.settings.toml import FILE, parse, positions
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Diagnostic, Position, fault
from prototab.schemas.files import read_text

if TYPE_CHECKING:
    from packaging.requirements import Requirement
    from packaging.version import Version


@dataclass(frozen=True)
class Host:
    table: Mapping[str, Any]
    text: str

    @property
    def name(self) -> str:
        return str(self.table.get("name", ""))

    @property
    def version(self) -> str | None:
        """None if its build backend works it out."""
        from packaging.version import InvalidVersion, Version

        try:
            return str(Version(str(self.table["version"]))) if "version" in self.table else None
        except InvalidVersion:
            raise fault(self._position("version"), "`version` is not a version number") from None

    def shortfalls(self, needed: Iterable[str]) -> Iterator[Diagnostic]:
        """The requirements that its dependencies lack, or allow an older release of."""
        from packaging.requirements import Requirement
        from packaging.utils import canonicalize_name

        if "dependencies" in self.table.get("dynamic", ()):
            return
        extras = self.table.get("optional-dependencies", {})
        always = self._requirements([self.table.get("dependencies", [])])
        optional = self._requirements(extras.values() if isinstance(extras, dict) else [extras])
        position = self._position("dependencies")
        for need in map(Requirement, needed):
            name = canonicalize_name(need.name)
            sure, maybe = (
                [each for each in listed if canonicalize_name(each.name) == name]
                for listed in (always, optional)
            )
            # Entries without a marker hold together, so one of them is enough.
            if any(not each.marker and _is_enough(each, need) for each in sure):
                continue
            if low := [each for each in sure or maybe if not _is_enough(each, need)]:
                message = f"`{low[0]}` allows a release that is too old for the generated code"
                yield Diagnostic(position, message, f'raise it to "{need}"')
            elif not (sure or maybe):
                message = f"the generated code needs {need.name}, which `dependencies` lacks"
                yield Diagnostic(position, message, f'add "{need}"')

    def _requirements(self, lists: Iterable[Any]) -> list["Requirement"]:
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            return [Requirement(text) for texts in lists for text in texts]
        except (InvalidRequirement, TypeError) as error:
            cause = str(error).partition("\n")[0]
            message = f"cannot read the dependencies of [project]: {cause}"
            raise fault(self._position("dependencies"), message) from None

    def _position(self, key: str) -> Position:
        places = positions(self.text, "project")
        return places.get(key) or places.get("") or Position(FILE)


def find_host(config: Config) -> Host | None:
    if config.has_distribution or not (config.root / FILE).is_file():
        return None
    text = read_text(config.root / FILE)
    table = parse(text).get("project")
    return Host(table, text) if isinstance(table, dict) else None


def _is_enough(given: "Requirement", need: "Requirement") -> bool:
    """An address says nothing of a version, and is taken on trust."""
    return bool(given.url) or _floor(given) >= _floor(need)


def _floor(requirement: "Requirement") -> "Version":
    from packaging.version import Version

    bounds = [each for each in requirement.specifier if each.operator in (">=", ">", "==", "~=")]
    return max((Version(each.version.removesuffix(".*")) for each in bounds), default=Version("0"))
