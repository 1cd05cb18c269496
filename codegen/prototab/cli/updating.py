"""Generates in memory, then writes the result or compares it with the disk."""

import sys
from pathlib import Path

from prototab.cli.faults import warn
from prototab.compiler.model.project import Project
from prototab.project import fingerprint, output
from prototab.project.output import manifest
from prototab.project.package.distribution import host_shortfalls, requirements
from prototab.project.pipeline import load_project
from prototab.project.settings import load_config
from prototab.schemas.diagnostics import UserError
from prototab.schemas.protos.protoc import protoc_release
from prototab.versions.generating import generate

_STRAY = "was not generated, but would ship with the package; move or delete it"


def update(root: Path) -> int:
    with output.locked(root):
        config = load_config(root)
        layout = fingerprint.layout(config)
        sources = fingerprint.of_sources(config.root, layout)
        # A plugin can read anything, and the settings may have changed since they were read.
        repeatable = not config.plugins and load_config(root) == config
        project = load_project(config)
        shortfalls = host_shortfalls(project)
        warn(root, [*project.warnings, *shortfalls])
        changes = output.compare(config, generate(project))
        output.apply(config, changes)
        needs = _requirements_line(project)
        idle = f"{config.generated_folder} is up to date{needs}"
        known = sources if repeatable and not shortfalls else None
        fingerprint.remember(config.root, layout, known, project.schema.read, changes.files, idle)
    for name in changes.strays:
        print(f"{output.shown(config, name)}: warning: this file {_STRAY}", file=sys.stderr)
    written, removed = len(changes.missing) + len(changes.stale), len(changes.orphans)
    done = f"{config.generated_folder}: {written} written, {removed} removed{needs}"
    print(done if written or removed else idle)
    if changes.missing and not (project.tools or config.templates):
        print("It has no tools. For tables of a message: prototab spec MESSAGE")
    return 0


def _requirements_line(project: Project) -> str:
    """Without a distribution of its own, the package relies on that of its project."""
    if project.config.has_distribution:
        return ""
    return f"\n{project.config.package} requires: {', '.join(requirements(project))}"


def check(root: Path) -> int:
    with output.locked(root):
        config = load_config(root)
        project = load_project(config)
        warn(root, project.warnings)
        changes = output.compare(config, generate(project))
    findings = [
        *((name, "is missing") for name in changes.missing),
        *((name, "is out of date") for name in changes.stale),
        *((name, "is no longer generated") for name in changes.orphans),
    ]
    for name, finding in sorted(findings + [(name, _STRAY) for name in changes.strays]):
        print(f"{output.shown(config, name)}: error: this file {finding}", file=sys.stderr)
    if findings:
        hint = "run `prototab generate`"
        if (then := manifest.made_with(config)) not in ("", now := protoc_release()):
            hint = (
                f"they were generated with {then}, and this is {now}, which can give other bytes;"
                f" run `pip install {then.replace(' ', '==')}`, or {hint}"
            )
        print(f"    hint: {hint}", file=sys.stderr)
    if shortfalls := host_shortfalls(project):
        raise UserError(*shortfalls)
    if findings or changes.strays:
        return 1
    print(f"{config.generated_folder} is up to date")
    return 0
