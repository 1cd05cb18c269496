"""Pairs the tools of two sides by their names, current and former."""

from collections.abc import Iterator, Sequence

from prototab.project.rules import Change, change
from prototab.versions.contract.model import ToolContract
from prototab.versions.diff.meaning import Edits, computation_changes
from prototab.versions.diff.tables import table_changes


def tool_changes(old: Sequence[ToolContract], new: Sequence[ToolContract]) -> Iterator[Change]:
    before, after = _by_name(old), _by_name(new)
    for tool in old:
        for name in (tool.name, *tool.formerly):
            if name not in after:
                what = "tool" if name == tool.name else f"former name of {tool.name}"
                yield change("tool-removed", name, f"{what} removed")
        # Whoever asks by one of the old names gets the tool that has it now.
        successors = {after[name].name for name in (tool.name, *tool.formerly) if name in after}
        for name in successors:
            if name != tool.name and tool.name in after[name].formerly:
                yield change("tool-renamed", name, f"{tool.name} renamed to {name}")
            yield from _pair_changes(tool, after[name])
    for tool in new:
        renamed = any(name in before and before[name].name == name for name in tool.formerly)
        if not renamed and (tool.name not in before or before[tool.name].name != tool.name):
            yield change("tool-added", tool.name, "tool added")
        for name in tool.formerly:
            if name not in before and tool.name in before:
                yield change("tool-added", name, f"added as a former name of {tool.name}")


def _by_name(tools: Sequence[ToolContract]) -> dict[str, ToolContract]:
    return {name: tool for tool in tools for name in (tool.name, *tool.formerly)}


def _pair_changes(old: ToolContract, new: ToolContract) -> Iterator[Change]:
    subject = new.name
    if not old.input:
        if new.input:
            yield change("tool-extended", subject, f"now converts {new.input}")
    elif old.input != new.input:
        message = f"input changed from {old.input} to {new.input or 'none'}"
        yield change("tool-input-changed", subject, message)
    elif old.json != new.json:
        message = f"its JSON changed from a {old.json} to a {new.json}"
        yield change("tool-output-changed", subject, message, python=False)
    if old.input and new.input:
        yield from _reading_changes(old, new)
        yield from _param_changes(old, new)
    if old.trace and not new.trace:
        yield change("tool-output-changed", subject, "no longer gives a trace")
    elif new.trace and not old.trace:
        yield change("tool-extended", subject, "now gives a trace")

    before, after = _accepted(old), _accepted(new)
    for what in before - after:
        yield change("tool-input-changed", subject, f"no longer takes {what}", python=False)
    for what in after - before:
        yield change("tool-extended", subject, f"now takes {what}")
    if old.doc != new.doc:
        yield change("doc-changed", subject, "doc changed")
    more_nulls = (old.unset, new.unset) == ("default", "null")
    edits = Edits(reinterpreted=old.defaults != new.defaults, more_nulls=more_nulls)
    if edits.reinterpreted and old.input and new.input and None in (old.meaning, new.meaning):
        message = "can give other results; one contract is too old to tell which"
        yield change("expression-changed", subject, message)
    yield from computation_changes(
        subject, old, new, edits, "its let, hidden tables, reader, trace or meta changed"
    )
    yield from table_changes(subject, old.tables, new.tables, edits.including(old, new))


def _reading_changes(old: ToolContract, new: ToolContract) -> Iterator[Change]:
    """The same bytes are then read in another way."""
    for key, before, after in (
        ("reader", old.reader, new.reader),
        ("framing", old.framing, new.framing),
        ("source", *("folder" if tool.by_folder else "file" for tool in (old, new))),
    ):
        if before != after and None not in (before, after):
            message = f"{key} changed from {before or 'none'} to {after or 'none'}"
            yield change("tool-input-changed", new.name, message)


def _param_changes(old: ToolContract, new: ToolContract) -> Iterator[Change]:
    before, after = ({param.name: param for param in tool.params} for tool in (old, new))
    for name in before | after:
        subject, was, now = f"{new.name}.params.{name}", before.get(name), after.get(name)
        if now is None:
            yield change("param-removed", subject, "parameter removed")
        elif now.default is None and (was is None or was.default is not None):
            yield change("param-required", subject, "callers must now give this parameter")
        elif was is None:
            yield change("param-added", subject, f"parameter added ({now.type} = {now.default})")
        elif was.default is None and now.default is not None:
            yield change("tool-extended", subject, f"now has the default {now.default}")
        elif was.default != now.default:
            message = f"default changed from {was.default} to {now.default}"
            yield change("param-default-changed", subject, message)
        if was and now and was.type != now.type:
            rule = "tool-extended" if now.type == f"{was.type} | None" else "param-type-changed"
            yield change(rule, subject, f"type changed from {was.type} to {now.type}")
        if was and now and was.doc != now.doc:
            yield change("doc-changed", subject, "doc changed")


def _accepted(tool: ToolContract) -> set[str]:
    files = {f"files named {pattern}" for pattern in tool.files}
    files |= {"files that are still being written"} if tool.growing else set()
    return files | {f"its input inside {field}" for field in tool.inside}
