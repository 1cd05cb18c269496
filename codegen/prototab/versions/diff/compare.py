"""All changes between two contracts, and what the project's settings make of them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.project.rules import Change, change
from prototab.schemas.config import Config
from prototab.versions.contract.model import Comparison, Contract, PackageContract
from prototab.versions.diff.index import Imports, Index
from prototab.versions.diff.judging import judge
from prototab.versions.diff.schemas import schema_changes, shared_changes, shared_messages
from prototab.versions.diff.tools import tool_changes

_BY_EXPRESSION = ("expression-changed", "series-id-changed", "table-key-changed")


def compare(
    old: Contract, new: Contract, imports: Imports, config: Config | None, shared: bool = False
) -> Comparison:
    """`config` judges the changes. `shared` leaves out what only one side has."""
    before, after = Index(old.files, imports), Index(new.files, imports)

    def placed(changes: Iterable[Change]) -> dict[Change, FileDescriptorProto | None]:
        return {c: before.file_of(c.subject) or after.file_of(c.subject) for c in changes}

    if shared:
        comparison = judge(placed(shared_changes(before, after)), config, after.files)
        return replace(comparison, shared_messages=shared_messages(before, after))
    found = placed([*schema_changes(before, after), *_module_changes(old, new)])
    if old.package and new.package:
        found |= dict.fromkeys(_package_changes(old.package, new.package))
        if old.package.code == new.package.code:  # so an expression was at most spelt another way
            found = {each: file for each, file in found.items() if each.rule not in _BY_EXPRESSION}
        elif not found:
            message = "only the generated code changed"
            found = {change("code-changed", new.package.name, message): None}
    return judge(found, config, after.files)


def _package_changes(old: PackageContract, new: PackageContract) -> Iterator[Change]:
    yield from tool_changes(old.tools, new.tools)
    if old.pool != new.pool:
        yield change("pool-changed", new.name, f"pool changed from {old.pool} to {new.pool}")
    if old.converts_tables and not new.converts_tables:
        yield change("command-removed", new.name, "now only message modules")
    if old.tools:
        for name in set(old.hex_fields) ^ set(new.hex_fields):
            message = f"{name} is {'now' if name in new.hex_fields else 'no longer'} hex"
            yield change("hex-fields-changed", new.name, message)
    if old.name != new.name:
        yield change("python-package-renamed", old.name, f"package renamed to {new.name}")


def _module_changes(old: Contract, new: Contract) -> Iterator[Change]:
    for name, module in old.modules.items():
        now = new.modules.get(name, module)
        # A module that moves with its package is part of that change.
        follows = (
            old.package
            and new.package
            and module.removeprefix(old.package.name) == now.removeprefix(new.package.name)
        )
        if now != module and not follows:
            yield change("module-renamed", name, f"module renamed from {module} to {now}")
