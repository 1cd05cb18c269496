"""All changes between two contracts, and what the project's settings make of them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from prototab.project.rules import Bump, Change, change
from prototab.schemas.config import Config
from prototab.versions.contract.model import Comparison, Contract
from prototab.versions.diff.index import Imports, Index
from prototab.versions.diff.schemas import schema_changes, shared_changes, shared_messages
from prototab.versions.diff.tools import tool_changes

_BY_EXPRESSION = ("expression-changed", "series-id-changed", "table-key-changed")


def compare(
    old: Contract, new: Contract, imports: Imports, config: Config | None, shared: bool = False
) -> Comparison:
    """`config` gives the waivers and the rules' bumps. `shared` leaves out what only one side has."""
    before, after = Index(old.files, imports), Index(new.files, imports)
    if shared:
        comparison = _judge({*shared_changes(before, after)}, config)
        return replace(comparison, shared_messages=shared_messages(before, after))
    found = {*schema_changes(before, after), *_package_changes(old, new)}
    if old.package and new.package:
        if old.package.code == new.package.code:  # so an expression was at most spelt another way
            found = {each for each in found if each.rule not in _BY_EXPRESSION}
        elif not found:
            found = {change("code-changed", new.package.name, "only the generated code changed")}
    return _judge(found, config)


def _judge(found: Collection[Change], config: Config | None) -> Comparison:
    waivers, bumps = (config.waivers, dict(config.rules)) if config else ((), {})
    reasons = {(waiver.rule, waiver.subject): waiver.reason for waiver in waivers}
    matched = {(each.rule, each.subject) for each in found}

    def judged(each: Change) -> Change:
        if reason := reasons.get((each.rule, each.subject)):
            # It is still a change, so it can still be released.
            return replace(each, bump=Bump.PATCH, waived=reason)
        return replace(each, bump=Bump[bumps[each.rule].upper()]) if each.rule in bumps else each

    return Comparison(
        _in_order(map(judged, found)),
        tuple(waiver for waiver in waivers if (waiver.rule, waiver.subject) not in matched),
    )


def _package_changes(old: Contract, new: Contract) -> Iterator[Change]:
    if old.package and new.package:
        yield from tool_changes(old.package.tools, new.package.tools)
        if old.package.pool != new.package.pool:
            message = f"pool changed from {old.package.pool} to {new.package.pool}"
            yield change("pool-changed", new.package.name, message)
        if old.package.converts_tables and not new.package.converts_tables:
            yield change("command-removed", new.package.name, "now only message modules")
        if old.package.tools:
            before, after = set(old.package.hex_fields), set(new.package.hex_fields)
            for name in before ^ after:
                message = f"{name} is {'now' if name in after else 'no longer'} hex"
                yield change("hex-fields-changed", new.package.name, message)
        if old.package.name != new.package.name:
            message = f"package renamed to {new.package.name}"
            yield change("python-package-renamed", old.package.name, message)
            return
    elif old.package or new.package:
        return  # Another's package never has our module names, so only the schemas count.
    for name, module in old.modules.items():
        if new.modules.get(name, module) != module:
            message = f"module renamed from {module} to {new.modules[name]}"
            yield change("module-renamed", name, message)


def _in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda c: (-c.bump, c.subject, c.rule, c.message)))
