"""A project's output, with what it says of its versions: its contract and its changelog."""

from collections.abc import Mapping

from prototab.compiler.model.project import Project
from prototab.project.package.tools import converts_tables
from prototab.project.pipeline import emit_files, typescript_files, with_plugins
from prototab.schemas.config import CONTRACT
from prototab.schemas.files import with_lf
from prototab.versions.changelog import changelog
from prototab.versions.contract import stored
from prototab.versions.contract.model import Contract
from prototab.versions.contract.project import project_contract
from prototab.versions.contract.records import changelog_entries


def generate(project: Project, *new_entries: tuple[str, str]) -> dict[str, bytes]:
    """All files, by their paths from the output folder. An entry is a version and its notes."""
    config, files = project.config, emit_files(project)
    files[f"{config.package_path}/{CONTRACT}"] = stored.dump(_contract(project, files))
    if (entries := (*changelog_entries(config.root), *new_entries)) and config.has_distribution:
        files["CHANGELOG.md"] = changelog(entries).encode()
    files |= typescript_files(project)
    return with_plugins(project, dict(sorted(files.items())))


def contract(project: Project) -> Contract:
    return _contract(project, emit_files(project))


def _contract(project: Project, files: Mapping[str, bytes]) -> Contract:
    # A copied template has the line ends of the checkout.
    normal = {path: with_lf(data) for path, data in files.items()}
    return project_contract(project, normal, converts_tables(project))
