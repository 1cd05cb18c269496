"""All changes between two contracts, and what the project's waivers make of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from prototab.diff.index import Index
from prototab.diff.schemas import schema_changes
from prototab.diff.tools import tool_changes
from prototab.model.config import Waiver
from prototab.model.contract import Bump, Change, Comparison, Contract
from prototab.model.rules import change


def compare(old: Contract, new: Contract, waivers: Sequence[Waiver] = ()) -> Comparison:
    found = {*schema_changes(Index(old.files), Index(new.files)), *_package_changes(old, new)}
    if old.package and new.package:
        if old.package.code == new.package.code:  # so an expression was at most spelt another way
            found = {each for each in found if each.rule != "expression-changed"}
        elif not found:
            found = {change("code-changed", new.package.name, "only the generated code changed")}
    reasons = {(waiver.rule, waiver.subject): waiver.reason for waiver in waivers}
    matched = {(each.rule, each.subject) for each in found}
    return Comparison(
        _in_order(_waive(each, reasons.get((each.rule, each.subject))) for each in found),
        tuple(waiver for waiver in waivers if (waiver.rule, waiver.subject) not in matched),
    )


def _package_changes(old: Contract, new: Contract) -> Iterator[Change]:
    if old.package and new.package:
        yield from tool_changes(old.package.tools, new.package.tools)
        if old.package.pool != new.package.pool:
            message = f"pool changed from {old.package.pool} to {new.package.pool}"
            yield change("pool-changed", new.package.name, message)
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


def _waive(found: Change, reason: str | None) -> Change:
    # It is still a change, so it can still be released.
    return replace(found, bump=Bump.PATCH, waived=reason) if reason else found


def _in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda c: (-c.bump, c.subject, c.rule, c.message)))
