"""Compares two versions, each given by a name from the command line."""

from dataclasses import dataclass, replace
from pathlib import Path

from prototab.project.settings import find_config, load_config
from prototab.schemas.descriptors import imported_by
from prototab.schemas.diagnostics import UserError
from prototab.versions.contract import included
from prototab.versions.contract.model import Comparison
from prototab.versions.contract.records import records
from prototab.versions.diff.compare import compare
from prototab.versions.sources import paths
from prototab.versions.sources.names import find
from prototab.versions.sources.protos import find_imports


@dataclass(frozen=True)
class Report:
    title: str
    comparison: Comparison
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    """What may have broken without showing in the comparison."""


def compare_versions(
    root: Path, old_name: str | None, new_name: str | None, shared: bool = False
) -> Report:
    """Without names: the last release, and the working tree."""
    new = paths.read_project(load_config(root)) if new_name is None else find(root, new_name)
    last = None
    if old_name is not None:
        old = find(root, old_name)
    elif history := records(root):
        last = history[-1].version
        old, old_name = paths.read_release(history[-1]), str(last)
    else:
        note = "there is no release to compare with yet; `prototab release` makes the first"
        return Report("The working tree", Comparison(), (note,))
    new_name = new_name or "the working tree"

    notes = [*old.notes, *new.notes]
    warnings = included.warnings(old.included_files, new.included_files, old.contract)
    try:
        config = new.config or find_config(root)
    except UserError as error:
        config, cause = None, error.diagnostics[0].message
        warnings.append(f"this folder's settings have a fault, and were not used: {cause}")
    comparison = compare(
        _own_files(old, new).contract,
        _own_files(new, old).contract,
        lambda files: find_imports([*old.compiled, *new.compiled, *files]),
        config,
        shared,
    )
    if comparison.shared_messages == 0:
        warnings.append("the two sides have no message in common")
    elif shared:
        notes.append(f"messages that both sides have: {comparison.shared_messages}")
    for name, side, other in ((old_name, old, new), (new_name, new, old)):
        has_tables = side.contract.package and side.contract.package.tools
        if has_tables and not (other.contract.package or shared):
            notes.append(f"only {name} has tables, so only the schemas were compared")
    # Waivers are written for the next release, so only that comparison can tell an idle one.
    if last is None or last.is_prerelease or shared:
        comparison = replace(comparison, unused_waivers=())
    title = f"From {old_name} to {new_name}"
    return Report(title, comparison, tuple(dict.fromkeys(notes)), tuple(warnings))


def _own_files(side: paths.LoadedContract, other: paths.LoadedContract) -> paths.LoadedContract:
    """Sources of different kinds disagree on whether an imported file is their own."""
    same_kind = bool(side.contract.package) == bool(other.contract.package)
    if same_kind and not side.may_hold_imports:
        return side
    owned = {file.name for file in other.contract.files}
    imported = {name for file in other.contract.files for name in imported_by(file)}
    return paths.without_imports(side, imported, keep=owned)
