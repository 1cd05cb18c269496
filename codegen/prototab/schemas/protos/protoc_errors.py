"""Turns protoc's messages into diagnostics."""

import re
from collections.abc import Iterable

from prototab.schemas.diagnostics import Diagnostic, Position, nearest, suggest
from prototab.schemas.files import decode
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
_GOOGLEAPIS = tuple(f"google/{folder}/" for folder in ("api", "longrunning", "rpc", "type"))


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
            message, hint = _missing_import(bad_import[1], tree)
        elif match["file"] in deprived and re.search(r"not defined|unknown\.", message):
            continue
        elif undefined := _UNDEFINED.fullmatch(message):
            hint = _undefined_name(undefined[1], match["file"], tree)
        elif "already defined in file" in message:
            hint = "if one file is a copy of the other, leave it out with `exclude`"
        faults.append(Diagnostic(position, message, hint))
    return faults or [Diagnostic(None, f"protoc failed: {said.strip()}")], failed


def _missing_import(name: str, tree: Tree) -> tuple[str, str]:
    if name in tree.installed:
        return f'the installed "{name}" clashes with a file of this project', ""
    if name in tree.excluded:
        hint = "take it out of `exclude`, or install a package that has its Python module"
        return f'"{name}" is imported, but `exclude` leaves it out', hint
    hint = "add its root to `include`, or install a package that has its Python module"
    base = name.replace("\\", "/").rpartition("/")[2].casefold()
    known = [*tree.inputs, *sorted(WELL_KNOWN)]
    if same := [other for other in known if other.rpartition("/")[2].casefold() == base]:
        hint = f"imports start at the `protos` folder; {_did_you_mean(name, same) or suggest('', same)}"
    elif name.startswith(_GOOGLEAPIS):
        hint = "run `pip install googleapis-common-protos` where prototab is installed"
    elif name.startswith("buf/validate/"):
        hint = (
            "run `buf export buf.build/bufbuild/protovalidate -o third_party`, and `include` that"
        )
    if not same:
        hint = _typo(name, known) or hint
    return f'cannot find the import "{name}"', hint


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
    return _did_you_mean(name, near + _SCALARS)


def _did_you_mean(name: str, valid: Iterable[str]) -> str:
    near = nearest(name, valid)
    return "" if near is None else f"did you mean `{near}`?"
