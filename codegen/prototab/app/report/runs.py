"""Names the files of a report by the part of their paths that differs."""

import os
import re
from collections.abc import Collection, Iterable, Sequence


def names_by_tool(files: Iterable[Sequence[str]]) -> dict[str, str]:
    """Takes each table's files. One is told only from those that it shares a table with."""
    groups: list[dict[str, None]] = []
    for own in filter(None, files):
        joined = [group for group in groups if not group.keys().isdisjoint(own)]
        groups = [group for group in groups if group not in joined]
        groups.append(dict.fromkeys([*(file for group in joined for file in group), *own]))
    return {path: name for group in groups for path, name in _run_names(group).items()}


def _run_names(paths: Collection[str]) -> dict[str, str]:
    """`a` and `b` for `logs/a/host.pb` and `logs/b/host.pb`. A lone file keeps its path."""
    parts = _without_shared_ends([re.split(r"[/\\]", path) for path in paths])
    if len(set(map(len, parts))) == 1:
        differing = [len(set(column)) > 1 for column in zip(*parts, strict=True)]
        parts = [
            [part if differs else "…" for part, differs in zip(own, differing, strict=True)]
            for own in parts
        ]
    names = [re.sub(r"(/…)+/", "/…/", "/".join(own)) for own in parts]
    if len(paths) > 1 and len({os.path.basename(path) for path in paths}) > 1:
        names = _without_shared_suffixes(names)
    apart = len(paths) > 1 and len(set(names)) == len(paths)
    return dict(zip(paths, names if apart else paths, strict=True))


def _without_shared_ends(paths: list[list[str]]) -> list[list[str]]:
    for end, rest in (-1, slice(-1)), (0, slice(1, None)):
        while _can_drop(paths, end):
            paths = [parts[rest] for parts in paths]
    return paths


def _without_shared_suffixes(names: Sequence[str]) -> list[str]:
    pieces = [name.split(".") for name in names]
    while _can_drop(pieces, -1):
        pieces = [own[:-1] for own in pieces]
    return [".".join(own) for own in pieces]


def _can_drop(lists: Sequence[Sequence[str]], end: int) -> bool:
    return all(len(own) > 1 for own in lists) and len({own[end] for own in lists}) == 1
