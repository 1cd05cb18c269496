"""Turns protoc's messages into diagnostics."""

import re
from collections.abc import Iterable, Mapping, Sequence

from prototab.schemas.diagnostics import Diagnostic, Position, did_you_mean, nearest, suggest
from prototab.schemas.files import decode
from prototab.schemas.protos import buf
from prototab.schemas.protos.dependencies import dependency_of
from prototab.schemas.protos.sources import Tree
from prototab.schemas.schema import WELL_KNOWN

_LINE = re.compile(r"(?P<file>.+?)(?::(?P<line>\d+):(?P<column>\d+))?: (?P<message>.*)")
_BAD_IMPORT = re.compile(r'Import "(.*)" was not found or had errors\.')
_UNDEFINED = re.compile(r'"([\w.]+)" is not defined\.')
_DECLARATION = re.compile(r"\b(?:message|enum)\s+(\w+)\s*\{")
_SCALARS = (
    "double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64"
    " bool string bytes"
).split()


def diagnose(said: str, tree: Tree) -> tuple[list[Diagnostic], set[str]]:
    """The faults in protoc's output, and the files that it could not compile."""
    errors = [
        match
        for match in map(_LINE.fullmatch, said.splitlines())
        if match and match["file"] in tree.sources and not match["message"].startswith("warning:")
    ]
    failed = {match["file"] for match in errors}
    # A file whose import failed is also said to lack every name that the import would give it.
    deprived = {match["file"] for match in errors if _BAD_IMPORT.fullmatch(match["message"])}
    faults = []
    for match in errors:
        source, message, hint = tree.sources[match["file"]], match["message"], ""
        position = Position(source.path)
        if match["line"]:
            position = source.position(int(match["line"]) - 1, int(match["column"]) - 1)
        if bad_import := _BAD_IMPORT.fullmatch(message):
            if bad_import[1] in failed:
                continue
            if bad_import[1] in tree.installed:
                message = f'the installed "{bad_import[1]}" clashes with a file of this project'
        elif match["file"] in deprived and re.search(r"not defined|unknown\.", message):
            continue
        elif undefined := _UNDEFINED.fullmatch(message):
            hint = _undefined_name(undefined[1], match["file"], tree)
        elif "already defined in file" in message:
            hint = "if one file is a copy of the other, leave it out with `exclude`"
        faults.append(Diagnostic(position, message, hint))
    return faults or [Diagnostic(None, f"protoc failed: {said.strip()}")], failed


def missing_imports(missing: Mapping[str, Sequence[Position]], tree: Tree) -> list[Diagnostic]:
    """One fault for each dependency, however many of its files are imported, and how often."""
    declared = buf.declared_dependencies(tree.config.root, tree.config.protos) if missing else []
    groups: dict[tuple[object, str], list[str]] = {}
    for name in missing:
        if name in tree.excluded:
            hint = "take it out of `exclude`, or install a package that has its Python module"
            cause: object = name
        elif hint := _misspelt(name, tree):
            cause = name
        elif dependency := dependency_of(name, declared):
            hint, cause = f"run `{dependency.command}` {dependency.proviso}", dependency
        else:
            hint = "add its root to `include`, or install a package that has its Python module"
            cause = name.partition("/")[0]
        groups.setdefault((cause, hint), []).append(name)
    faults = []
    for (_, hint), (name, *others) in groups.items():
        message = f'cannot find the import "{name}"'
        if name in tree.excluded:
            message = f'"{name}" is imported, but `exclude` leaves it out'
        if others:
            message += f", and {len(others)} more of the same dependency"
        if (count := len({place.path for each in (name, *others) for place in missing[each]})) > 1:
            message += f" ({count} files need it)"
        faults.append(Diagnostic(missing[name][0], message, hint))
    return faults


def _misspelt(name: str, tree: Tree) -> str:
    """A hint, if one of the project's own files may be meant."""
    base = name.replace("\\", "/").rpartition("/")[2].casefold()
    known = [*tree.inputs, *sorted(WELL_KNOWN)]
    same = [other for other in known if other.rpartition("/")[2].casefold() == base]
    # Many a project has an annotations.proto of its own.
    if same and not dependency_of(name, ()):
        meant = did_you_mean(name, same) or suggest("", same)
        return f"imports start at the `protos` folder; {meant}"
    return _typo(name, known)


def _typo(name: str, known: Iterable[str]) -> str:
    folder, _, file = name.rpartition("/")
    siblings = [other for other in known if other.rpartition("/")[0] == folder]
    stems = {other.rpartition("/")[2].rpartition(".")[0]: other for other in siblings}
    near = nearest(file.removesuffix(".proto"), stems)
    return "" if near is None else f"did you mean `{stems[near]}`?"


def _undefined_name(name: str, file: str, tree: Tree) -> str:
    scope, dot, last = name.rpartition(".")
    if scope.strip(".") == "google.protobuf":
        stem = "wrappers" if last.endswith("Value") and last != "Value" else last.lower()
        stem = {"fieldmask": "field_mask", "value": "struct"}.get(stem, stem)
        if (path := f"google/protobuf/{stem}.proto") in WELL_KNOWN:
            return f'add `import "{path}";`'
    declared = {
        path: _DECLARATION.findall(decode(source.data)) for path, source in tree.sources.items()
    }
    visible = {file, *(imported for imported, _ in tree.sources[file].imports())}
    for path, names in declared.items():
        if last in names:
            add = "name it with its package" if path in visible else f'add `import "{path}";`'
            return f"{path} has a `{last}`: {add}"
    near = [scope + dot + one for path in sorted(visible) for one in declared.get(path, ())]
    return did_you_mean(name, near + _SCALARS)
