"""Writes `.proto` files back from descriptors."""

import os
from dataclasses import dataclass
from pathlib import Path

from prototab.app.atomic import write_all
from prototab.schemas.descriptors import imported_by
from prototab.schemas.diagnostics import Faults
from prototab.schemas.files import clean_bytes, is_plain_relative
from prototab.schemas.messages import listed
from prototab.schemas.packages.stub_comments import from_stub
from prototab.schemas.protos import comments
from prototab.versions.recover.printer import Printer
from prototab.versions.sources.names import find
from prototab.versions.sources.protos import find_imports

_SHOWN = 5


@dataclass(frozen=True)
class Recovery:
    names: tuple[str, ...]
    warnings: tuple[str, ...]


def recover(root: Path, name: str, folder: Path) -> Recovery:
    source = find(root, name, prefer_python=True)
    own = sorted(file.name for file in source.contract.files)
    # A lone module's imports may lie in the tree around it.
    near = list((root / name).resolve().parents)
    known = find_imports([*source.contract.files, *source.compiled], near)
    printer = Printer(known)
    warnings = list(source.notes)
    files = {}
    for path in own:
        found = comments.from_source_info(known[path])
        for stub in source.stubs.get(path, ()):
            found = from_stub(stub) | found
        printed = printer.print(path, found)
        files[path] = printed.text.encode(errors="replace")
        if numbers := ", ".join(map(str, printed.lost_options)):
            warnings.append(
                f"{path}: left out the options whose definitions are missing: {numbers}"
            )

    imported = {each for path in own for each in imported_by(known[path])}
    if missing := sorted(i for i in imported - set(own) if not i.startswith("google/protobuf/")):
        warnings.append(f"imported, but not in {name}: {listed(missing, _SHOWN)}")
    write_all(_new_files(folder, files).items(), folder)
    return Recovery(tuple(own), tuple(warnings))


def _new_files(folder: Path, files: dict[str, bytes]) -> dict[Path, bytes]:
    """Raises UserError for a file that would land outside the folder, or replace another."""
    faults = Faults()
    new = {}
    inside = os.path.realpath(folder)
    for name, data in files.items():
        path = folder / name
        if not (is_plain_relative(name) and Path(os.path.realpath(path)).is_relative_to(inside)):
            faults.add(None, f"the file {name!r} would be written outside {folder}")
        elif not path.exists():
            new[path] = data
        elif clean_bytes(path.read_bytes()) != data:
            faults.add(None, f"{path} exists and differs", "remove it, or choose another folder")
    faults.raise_any()
    return new
