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
