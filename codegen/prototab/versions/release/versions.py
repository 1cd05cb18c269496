"""Picks the next version, and writes it into pyproject.toml."""

import codecs
from typing import Any

import tomlkit
from packaging.version import Version
from tomlkit.exceptions import TOMLKitError

from prototab.project.rules import Bump
from prototab.schemas.diagnostics import Position, fault

_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def raised(version: Version, bump: Bump) -> Version:
    """The lowest final version after `version` that announces such a change."""
    major, minor, patch = version.major, version.minor, version.micro
    if bump == Bump.MAJOR and major > 0:
        numbers = f"{major + 1}.0.0"
    elif bump >= Bump.MINOR:
        numbers = f"{major}.{minor + 1}.0"
    else:
        numbers = f"{major}.{minor}.{patch + 1}"
    return Version(f"{version.epoch}!{numbers}")


def final(version: Version) -> Version:
    """The version that a prerelease leads up to."""
    return Version(version.base_version)


def with_version(pyproject: bytes, version: Version, of_host: bool = False) -> bytes:
    """The file with another `version`. Its comments, line ends and encoding stay."""
    encoding = _ENCODINGS.get(pyproject[:2], "utf-8")
    text = pyproject.decode(encoding, "surrogateescape")
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    try:
        document: Any = tomlkit.parse(text.removeprefix(mark))
        table = document["project"] if of_host else document["tool"]["prototab"]
        is_new = "version" not in table
        table["version"] = str(version)
    except TOMLKitError as error:
        raise fault(Position("pyproject.toml"), f"cannot rewrite `version`: {error}") from None
    rewritten = mark + tomlkit.dumps(document)
    if is_new and text.count("\n") == text.count("\r\n") > 0:
        rewritten = rewritten.replace("\r\n", "\n").replace("\n", "\r\n")
    return rewritten.encode(encoding, "surrogateescape")
