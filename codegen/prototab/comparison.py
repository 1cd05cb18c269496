"""Compares two sides."""

from dataclasses import dataclass, replace
from pathlib import Path

from prototab.config import find_config, load_config
from prototab.contract.records import records
from prototab.diff.compare import compare
from prototab.model.contract import Comparison
from prototab.model.descriptors import imported_by
from prototab.readers.names import find
from prototab.readers.paths import LoadedContract, read_project, without_imports


@dataclass(frozen=True)
class Report:
    title: str
    comparison: Comparison
    notes: tuple[str, ...]


def compare_sides(root: Path, old_name: str | None, new_name: str | None) -> Report:
    """Without names: the last release, and the working tree."""
    new = read_project(load_config(root)) if new_name is None else find(root, new_name)
    last = None
    if old_name is not None:
        old = find(root, old_name)
    elif history := records(root):
        last = history[-1].version
        old, old_name = LoadedContract(history[-1].contract()), str(last)
    else:
        note = "there is no release to compare with yet; `prototab release` makes the first"
        return Report("The working tree", Comparison(), (note,))
    new_name = new_name or "the working tree"

    notes = [*old.notes, *new.notes]
    for name, side, other in ((old_name, old, new), (new_name, new, old)):
        if side.contract.package and side.contract.package.tools and not other.contract.package:
            notes.append(f"only {name} has tables, so only the schemas were compared")
    config = new.config or find_config(root)
    comparison = compare(
        _own_files(old, new).contract,
        _own_files(new, old).contract,
        config.waivers if config else (),
    )
    # Waivers are written for the next release, so only that comparison can tell an idle one.
    if last is None or last.is_prerelease:
        comparison = replace(comparison, unused_waivers=())
    return Report(f"From {old_name} to {new_name}", comparison, tuple(dict.fromkeys(notes)))


def _own_files(side: LoadedContract, other: LoadedContract) -> LoadedContract:
    """Sources of different kinds disagree on whether an imported file is their own."""
    same_kind = bool(side.contract.package) == bool(other.contract.package)
    if same_kind and not side.may_hold_imports:
        return side
    owned = {file.name for file in other.contract.files}
    imported = {name for file in other.contract.files for name in imported_by(file)}
    return without_imports(side, imported, keep=owned)
