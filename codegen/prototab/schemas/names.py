"""How names from protos and specs are spelt in Python."""

import keyword
import unicodedata


def identifier(name: str) -> str:
    """`name` as an identifier: `hex-bolt` is `hex_bolt`, `class` `class_`, and `3d` `_3d`."""
    # Python compares identifiers in this normal form.
    normal = unicodedata.normalize("NFKC", name)
    spelt = "".join(char if f"_{char}".isidentifier() else "_" for char in normal)
    if not spelt.isidentifier():
        return f"_{spelt}"
    return f"{spelt}_" if keyword.iskeyword(spelt) else spelt


def proto_module(package: str, proto_path: str) -> str:
    """The module of a `.proto` file: `a-b/c.d.proto` has `<package>.protos.a_b.c_d_pb2`."""
    *folders, file = proto_path.split("/")
    stem = file.rpartition(".")[0] or file
    return ".".join([package, "protos", *map(identifier, [*folders, f"{stem}_pb2"])])


def stock_module(name: str) -> str:
    """The module name that protoc's own Python output has."""
    return name.removesuffix(".proto").replace("-", "_").replace("/", ".") + "_pb2"
