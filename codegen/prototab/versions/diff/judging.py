"""What a project's settings make of changes: its rules' bumps, unstable packages and waivers."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from prototab.project.rules import Bump, Change
from prototab.schemas.config import Config, Waiver
from prototab.versions.contract.model import Comparison

Found = Mapping[Change, FileDescriptorProto | None]
"""Each change, with its file if it is one of a schema."""


def judge(found: Found, config: Config | None, files: Collection[str]) -> Comparison:
    """`files` are the paths of the new side's protos."""
    if config is None:
        return Comparison(_in_order(found))
    bumps, used, judged = dict(config.rules), set(), []
    for each, file in found.items():
        if each.rule in bumps:
            each = replace(each, bump=Bump[bumps[each.rule].upper()])
        if waivers := [waiver for waiver in config.waivers if _covers(waiver, each, file)]:
            used.update(waivers)
            # It is still a change, so it can still be released.
            each = replace(each, bump=Bump.PATCH, waived=waivers[0].reason)
        elif each.bump == Bump.MAJOR and file is not None:
            if any(fnmatchcase(file.package, glob) for glob in config.unstable):
                each = replace(each, bump=Bump.MINOR, unstable=True)
        judged.append(each)
    # A waiver of files stands for as long as they do.
    idle = [
        waiver
        for waiver in config.waivers
        if waiver not in used and not any(_matches(name, waiver.subject) for name in files)
    ]
    return Comparison(_in_order(judged), tuple(idle))


def _covers(waiver: Waiver, change: Change, file: FileDescriptorProto | None) -> bool:
    # A glob of rules spares additions, which must still raise the version.
    by_glob = change.bump == Bump.MAJOR and fnmatchcase(change.rule, waiver.rule)
    names = [change.subject] if file is None else [change.subject, file.name]
    return (by_glob or waiver.rule == change.rule) and any(
        _matches(name, waiver.subject) for name in names
    )


def _matches(name: str, glob: str) -> bool:
    """A subject as `diff` prints it may itself hold brackets."""
    return name == glob or fnmatchcase(name, glob)


def _in_order(changes: Iterable[Change]) -> tuple[Change, ...]:
    return tuple(sorted(changes, key=lambda c: (-c.bump, c.subject, c.rule, c.message)))
