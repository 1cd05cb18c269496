"""Decides what a release would be, and then makes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from packaging.version import Version

from prototab.compiler.model.project import Project
from prototab.project import output, pipeline
from prototab.project.package.distribution import host_shortfalls
from prototab.project.rules import Bump
from prototab.project.settings.host import find_host
from prototab.project.settings.toml import FILE
from prototab.schemas.config import CONTRACT, RELEASES, Config
from prototab.schemas.diagnostics import UserError, fault
from prototab.versions.changelog import release_notes
from prototab.versions.contract import included, records, stored
from prototab.versions.contract.model import Comparison
from prototab.versions.contract.records import Record
from prototab.versions.diff.compare import compare
from prototab.versions.generating import generate
from prototab.versions.release.building import build
from prototab.versions.release.versions import final, raised, with_version
from prototab.versions.sources.protos import find_imports

DIST = "dist"


@dataclass(frozen=True)
class Plan:
    project: Project
    version: Version
    since: Version | None
    """The release that the changes are counted from."""
    comparison: Comparison
    warnings: Sequence[str] = ()


def plan_release(config: Config, asked: Version | None) -> Plan:
    """Raises UserError if there must be no such release."""
    project = pipeline.load_project(config)
    files = generate(project)
    _refuse_stale(config, output.compare(config, files))
    if shortfalls := host_shortfalls(project):
        raise UserError(*shortfalls)
    history = records.records(config.root)
    if not history:
        return Plan(project, asked or Version(config.version), None, Comparison())

    contract = stored.load(files[f"{config.package_path}/{CONTRACT}"])
    last = history[-1]
    # A prerelease promises nothing, so changes count from the last final release.
    finals = [record for record in history if not record.version.is_prerelease]
    base = finals[-1] if finals else last
    compiled = [file.descriptor for file in project.schema.files]

    def changes_since(record: Record) -> Comparison:
        return compare(
            record.contract(), contract, lambda own: find_imports([*compiled, *own]), config
        )

    comparison = changes_since(base)
    warnings = included.warnings(
        base.included_files(), included.of_project(config), base.contract()
    )
    least = _least_version(last, finals, comparison.bump)
    version = asked or _default_version(Version(config.version), last.version, least)

    since_last = comparison if base is last else changes_since(last)
    makes_final = last.version.is_prerelease and not version.is_prerelease
    if not (since_last.changes or makes_final):
        raise fault(None, f"nothing has changed since {last.version}", *warnings)
    if version <= last.version:
        message = f"version {version} is too low: the last release is {last.version}"
        raise fault(None, message, f"the next is {least} or higher")
    if final(version) < least:
        cause = f"a {comparison.bump} change since {base.version} needs at least {least}"
        raise fault(None, f"version {version} is too low: {cause}", "see `prototab diff`")
    return Plan(project, version, base.version, comparison, warnings)


def _refuse_stale(config: Config, changes: output.Changes) -> None:
    if names := sorted({*changes.missing, *changes.stale, *changes.orphans}):
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        message = f"{config.output} is stale: {output.shown(config, names[-1])}{more}"
        raise fault(None, message, "run `prototab generate`, and review what it changes")
    if changes.strays:
        names = [output.shown(config, name) for name in changes.strays]
        message = f"the package holds modules that were not generated: {', '.join(names)}"
        raise fault(None, message, "move or delete them")


def _least_version(last: Record, finals: Sequence[Record], bump: Bump) -> Version:
    needed = [raised(finals[-1].version, bump)] if finals else []
    return max([*needed, final(last.version)])


def _default_version(configured: Version, last: Version, least: Version) -> Version:
    """A higher version that someone has already written into the configuration stands."""
    return configured if configured > last and final(configured) >= least else least


def make_release(plan: Plan) -> list[str]:
    """Gives the paths of the archives. Nothing is written before they are built."""
    config = replace(plan.project.config, version=str(plan.version))
    notes = release_notes(plan.comparison) if plan.since else "First release."
    files = generate(replace(plan.project, config=config), (config.version, notes))
    changes = output.compare(config, files)
    built = build(files) if config.has_distribution else {}
    archives = {f"{DIST}/{name}": data for name, data in built.items()}
    record = f"{RELEASES}/{plan.version}"
    digests = included.of_project(config)
    host = find_host(config)
    of_host = bool(host and host.version)
    # The contract comes last: should the run be killed, a release without it did not happen.
    written = {
        **archives,
        **({f"{record}/{included.FILE_NAME}": included.dump(digests)} if digests else {}),
        FILE: with_version((config.root / FILE).read_bytes(), plan.version, of_host),
        f"{record}/{records.NOTES}": f"{notes}\n".encode(),
        f"{record}/{CONTRACT}": files[f"{config.package_path}/{CONTRACT}"],
    }
    edits = [((config.root / name).resolve(), data) for name, data in written.items()]
    output.apply(config, changes, also=edits)
    return list(archives)
