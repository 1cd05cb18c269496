"""How names from protos and specs are spelt in Python."""

import keyword
import sys
import unicodedata
from collections.abc import Mapping
from pathlib import PurePosixPath

# The modules that generated code needs.
_NEEDED = "google google.protobuf grpc orjson pandas pyarrow typing_extensions prototab".split()


def identifier(name: str) -> str:
    """`name` as an identifier: `hex-bolt` is `hex_bolt`, `class` `class_`, and `3d` `_3d`."""
    # Python compares identifiers in this normal form.
    normal = unicodedata.normalize("NFKC", name)
    spelt = "".join(char if f"_{char}".isidentifier() else "_" for char in normal)
    if not spelt.isidentifier():
        return f"_{spelt}"
    return f"{spelt}_" if keyword.iskeyword(spelt) else spelt


def taken_module(name: str) -> str | None:
    """The module that a package of this name would hide, or be hidden by."""
    parts = name.split(".")
    # `google` is a namespace, which any package may join.
    top = ".".join(parts[:2]) if parts[0] == "google" else parts[0]
    return top if top in sys.stdlib_module_names or top in _NEEDED else None


def proto_module(package: str, proto_path: str) -> str:
    """The module of a `.proto` file: `a-b/c.d.proto` has `<package>.protos.a_b.c_d_pb2`."""
    *folders, file = proto_path.split("/")
    stem = file.rpartition(".")[0] or file
    return ".".join([package, "protos", *map(identifier, [*folders, f"{stem}_pb2"])])


def placed_module(places: Mapping[str, str], proto_path: str) -> str | None:
    """The module of a file below one of the folders that `places` gives a Python package.

    The deepest folder counts, and below it the module lies where protoc puts it.
    """
    for folder in PurePosixPath(proto_path).parents:
        if (package := places.get(str(folder))) is not None:
            below = stock_module(str(PurePosixPath(proto_path).relative_to(folder)))
            return ".".join([*filter(None, [package]), *map(identifier, below.split("."))])
    return None


def stock_module(name: str) -> str:
    """The module name that protoc's own Python output has."""
    return name.removesuffix(".proto").replace("-", "_").replace("/", ".") + "_pb2"
