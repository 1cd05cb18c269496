"""Copies the support code that a package's own files can reach."""

import re
from collections.abc import Iterable

from prototab.files import walk
from prototab.resources import NOTICE, PACKAGE

_RUNTIME = PACKAGE / "runtime"
_NAMES = r"(\([^)]*\)|[^\n]*)"
_USE = re.compile(rf"_runtime(?:\.(\w+)|\s+import\s+{_NAMES})")
_RELATIVE_IMPORT = re.compile(rf"from (\.+)(?:(\w+)| import {_NAMES})")
_COMMENTS = {"py": "# {}\n", "pyi": "# {}\n", "js": "// {}\n", "css": "/* {} */\n"}


def support_paths() -> list[str]:
    """Of all the support code, in the package."""
    return [f"_runtime/{path}" for path in walk(_RUNTIME)]


def emit_support(code: Iterable[str]) -> dict[str, str]:
    """By their paths in the package. A subpackage of the support code is copied whole."""
    units: dict[str, list[str]] = {}
    for path in walk(_RUNTIME):
        units.setdefault(re.split(r"[./]", path)[0], []).append(path)
    pending = ["__init__"]
    for text in code:
        for module, names in _USE.findall(text):
            pending += re.findall(r"\w+", module or names)
    files = {}
    while pending:
        for path in units.pop(pending.pop(), ()):
            text = (_RUNTIME / path).read_text("utf-8")
            files[f"_runtime/{path}"] = _with_notice(path, text)
            for dots, module, names in _RELATIVE_IMPORT.findall(text):
                if len(dots) > path.count("/"):
                    pending += re.findall(r"\w+", module or names)
    return files


def _with_notice(path: str, text: str) -> str:
    suffix = path.rpartition(".")[2]
    if suffix == "html":  # Its doctype must come first.
        return text.replace("\n", f"\n<!-- {NOTICE} -->\n", 1)
    return _COMMENTS.get(suffix, "").format(NOTICE) + text
