"""Works out the import roots of a repository that has protos, but no settings yet."""

import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from prototab.schemas.files import clean_bytes, read_if_present, walk
from prototab.schemas.protos import buf
from prototab.schemas.protos.sources import ProtoText
from prototab.schemas.schema import WELL_KNOWN

_Name = PurePosixPath
"""A path from the project's folder."""

_BUILT = re.compile(r"bazel-.*|build|dist|site-packages|target")
_VENDORED = re.compile(r"deps|external|third[-_]?party|vendor(ed)?", re.IGNORECASE)
_WELL_KNOWN_ROOTS = re.compile(
    r"(google/(api|longrunning|protobuf|rpc|type)|(buf/)?validate|protoc-gen-openapiv2)/"
)
_USUAL_ROOTS = ("proto", "protos", "protobuf")
_PACKAGE = re.compile(rb"(?:^|;)\s*package\s+([\w.]+)\s*;", re.MULTILINE)


@dataclass(frozen=True)
class Layout:
    """The settings of these names."""

    protos: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    buf_modules: Mapping[buf.Module, Collection[_Name]] = field(default_factory=dict)
    """Those among `protos`, each with its files."""


def find_layout(project: Path) -> Layout:
    """buf's files decide where there are any. Elsewhere, imports and package names do."""
    names = [_Name(name) for name in walk(project, only_readable=True)]
    files = [name for name in names if name.suffix.lower() == ".proto"]
    sources = [name for name in names if not _is_built(name)]
    declared = {name.parent for name in sources if name.name in (buf.WORKSPACE, buf.MODULE)}
    outermost = sorted(folder for folder in declared if declared.isdisjoint(folder.parents))
    modules = [each for folder in outermost for each in buf.read_modules(project, str(folder))]
    others = [name for name in files if not (_is_built(name) or _is_below(name, outermost))]
    guessed = _guess_roots(project, others)

    members = {root: {name for name in others if root in name.parents} for root in guessed}
    for module in modules:
        members.setdefault(_Name(module.root), set()).update(_members(module, files))
    roots = [root for root, held in members.items() if held]
    foreign = [root for root in roots if _is_foreign(root, members[root], root in guessed)]
    own = [root for root in roots if root not in foreign] or roots
    # Beside buf's modules, what they import is a dependency, whatever its folder is called.
    declared_own = {root: members[root] for root in own if root not in guessed}
    vendored = _vendored_roots(project, declared_own or {r: members[r] for r in own}, files)
    own = [root for root in own if root in declared_own or root not in vendored] or own
    exclude = []
    for root in own:
        left_out = _left_out(root, members, files, [m for m in modules if _Name(m.root) == root])
        exclude += [_as_glob(name, root, several=len(own) > 1) for name in left_out]
    return Layout(
        tuple(map(str, own)),
        tuple(dict.fromkeys(map(str, [*vendored, *(root for root in roots if root not in own)]))),
        tuple(dict.fromkeys(exclude)),
        {each: list(_members(each, files)) for each in modules if _Name(each.root) in own},
    )


def _vendored_roots(
    project: Path, members: Mapping[_Name, Collection[_Name]], files: Sequence[_Name]
) -> list[_Name]:
    """The folders in which the rest of the repository has what these roots' files import."""
    known = {str(name.relative_to(root)) for root, held in members.items() for name in held}
    known |= WELL_KNOWN
    starts = _starts(name for name in files if not _is_built(name))
    pending = sorted(name for held in members.values() for name in held)
    roots: list[_Name] = []
    for name in pending:
        for imported, _ in ProtoText("", _text(project, name)).imports():
            # A bare file name says too little to tell a dependency from a mistake.
            places = [
                each for each in starts.get(imported, ()) if "/" in imported or _is_vendored(each)
            ]
            if places and imported not in known:
                known.add(imported)
                root = max(places, key=lambda each: (each in roots, _is_vendored(each)))
                roots += [] if root in roots else [root]
                pending.append(root / imported)
    return roots


def _is_vendored(folder: _Name) -> bool:
    return any(map(_VENDORED.fullmatch, folder.parts))


def _text(project: Path, name: _Name) -> bytes:
    return clean_bytes(read_if_present(project / name) or b"")


def _starts(names: Iterable[_Name]) -> dict[str, list[_Name]]:
    """For each path that an import could have, the folders from which it leads to a file."""
    starts: dict[str, list[_Name]] = defaultdict(list)
    for name in names:
        for folder in name.parents:
            starts[str(name.relative_to(folder))].append(folder)
    return starts


def _is_built(name: _Name) -> bool:
    return any(map(_BUILT.fullmatch, name.parent.parts[:1])) or "testdata" in name.parts


def _is_below(name: _Name, folders: Iterable[_Name | str]) -> bool:
    return any(name.is_relative_to(folder) for folder in folders)


def _members(module: buf.Module, files: Iterable[_Name]) -> Iterator[_Name]:
    for name in files:
        if _is_below(name, module.includes or [module.root]) and not _is_below(
            name, module.excludes
        ):
            yield name


def _is_foreign(root: _Name, held: Iterable[_Name], is_guessed: bool) -> bool:
    """A copy of other people's protos, which is there only to be imported."""
    if is_guessed and _is_vendored(root):
        return True
    return all(_WELL_KNOWN_ROOTS.match(str(name.relative_to(root))) for name in held)


def _left_out(
    root: _Name,
    members: Mapping[_Name, Collection[_Name]],
    files: Iterable[_Name],
    modules: Sequence[buf.Module],
) -> list[_Name]:
    """What the modules exclude, and the largest folders that hold all else that they lack."""
    kept = {part for name in members[root] for part in (name, *name.parents)}
    written = [_Name(name) for module in modules for name in module.excludes]
    found = [name for name in written if root in name.parents and name not in kept]
    inner = [other for other in members if root in other.parents and members[other]]
    for name in files:
        if root in name.parents and name not in kept and not _is_below(name, [*found, *inner]):
            found.append([part for part in (name, *name.parents) if part not in kept][-1])
    return sorted(set(found))


def _as_glob(name: _Name, root: _Name, several: bool) -> str:
    pattern = glob.escape(str(name.relative_to(root)))
    if several:
        return f"{root}/{pattern}" if root.parts else f"/{pattern}"
    # Without a slash, it would also match files of this name at any depth.
    return f"/{pattern}" if name.suffix.lower() == ".proto" and "/" not in pattern else pattern


def _guess_roots(project: Path, files: Sequence[_Name]) -> list[_Name]:
    texts = {name: _text(project, name) for name in files}
    roots = set(_roots_of_imports(texts))
    if not any(_Name("protos") in root.parents for root in roots):
        roots |= {
            _Name("protos")
            for name in files
            if not _is_below(name, roots) and name.parts[0] == "protos"
        }
    for guess in (_root_by_package, _root_by_name):
        left = [name for name in files if not _is_below(name, roots)]
        roots |= {root for name in left if (root := guess(name, texts[name])) is not None}
    # The rest are grouped by their top folder, and get the deepest one that holds them all.
    groups: dict[tuple[str, ...], list[_Name]] = defaultdict(list)
    for name in files:
        if not _is_below(name, roots):
            groups[name.parent.parts[:1]].append(name)
    for first, *rest in groups.values():
        roots.add(next(each for each in first.parents if all(each in n.parents for n in rest)))
    return sorted(roots)


def _roots_of_imports(texts: Mapping[_Name, bytes]) -> Iterator[_Name]:
    """For each import, the folder from which it leads to a file: the nearest, if several do."""
    starts = _starts(texts)
    for name, text in texts.items():
        for imported, _ in ProtoText("", text).imports():
            if imported in starts and imported not in WELL_KNOWN:
                around = [folder for folder in name.parents if folder in starts[imported]]
                yield (around or starts[imported])[0]


def _root_by_package(name: _Name, text: bytes) -> _Name | None:
    """By convention, the package `shop.v1` lies in `shop/v1`."""
    package = _PACKAGE.search(text)
    parts = tuple(package[1].decode().split(".")) if package else ()
    if not parts or name.parent.parts[-len(parts) :] != parts:
        return None
    return name.parents[len(parts)]


def _root_by_name(name: _Name, _: bytes) -> _Name | None:
    return next((folder for folder in name.parents if folder.name in _USUAL_ROOTS), None)
