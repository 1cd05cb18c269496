"""A project's past releases: `releases/<version>/` holds the contract and the changelog entry."""

from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from prototab.schemas.config import CONTRACT, RELEASES
from prototab.schemas.diagnostics import Position, fault
from prototab.schemas.files import read_if_present, read_text
from prototab.versions.contract import included, stored
from prototab.versions.contract.model import Contract

NOTES = "changes.md"


@dataclass(frozen=True)
class Record:
    version: Version
    root: Path
    folder: str
    """Relative to `root`, the project."""

    def contract(self) -> Contract:
        path = f"{self.folder}/{CONTRACT}"
        try:
            return stored.load((self.root / path).read_bytes())
        except (OSError, ValueError) as error:
            raise fault(Position(path), f"cannot read release {self.version}: {error}") from None

    def included_files(self) -> included.Digests | None:
        return included.load(read_if_present(self.root / self.folder / included.FILE_NAME))

    def notes(self) -> str:
        """Its changelog entry, which people may edit or delete."""
        path = self.root / self.folder / NOTES
        return read_text(path).strip() if path.is_file() else ""


def parse_version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None


def records(root: Path) -> list[Record]:
    """Oldest first. Whatever else the folder holds is not ours."""
    found = [
        Record(version, root, f"{RELEASES}/{folder.name}")
        for folder in sorted(root.glob(f"{RELEASES}/*"))
        if (version := parse_version(folder.name)) and (folder / CONTRACT).is_file()
    ]
    return sorted(found, key=lambda record: record.version)


def changelog_entries(root: Path) -> tuple[tuple[str, str], ...]:
    return tuple((str(record.version), record.notes()) for record in records(root))
