"""Checks each setting, and fills in the defaults."""

import fnmatch
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from prototab.schemas.config import NEWEST_FORMAT, Author, Config, Plugin, Waiver
from prototab.schemas.diagnostics import Faults, Position, fault, suggest
from prototab.schemas.names import identifier, taken_module

_PART = r"_*[A-Za-z0-9]\w*"
_AUTHOR = re.compile(r"\s*(?P<name>[^<>]*?)\s*(?:<(?P<email>[^<>\s]+@[^<>\s]+)>)?\s*")

_Readers = Mapping[str, Callable[[object], object]]


class _Invalid(Exception):
    def __init__(self, problem: str, hint: str = "") -> None:
        self.problem, self.hint = problem, hint


def read_settings(
    root: Path, table: Mapping[str, object], positions: Mapping[str, Position]
) -> Config:
    faults = Faults()
    blank = Config(root, package="", positions=positions)

    def read(prefix: str, values: Mapping[str, object], readers: _Readers) -> dict[str, Any]:
        settings = {}
        for key, value in values.items():
            position = blank.position(prefix + key)
            if key not in readers:
                faults.add(position, f"unknown setting `{prefix}{key}`", suggest(key, readers))
                continue
            try:
                settings[key] = readers[key](value)
            except _Invalid as invalid:
                faults.add(position, f"`{prefix}{key}` {invalid.problem}", invalid.hint)
        return settings

    # A newer format may have settings that this release would call unknown.
    if isinstance(newer := table.get("format"), int) and newer > NEWEST_FORMAT:
        message = f"this project has format {newer}, and this prototab reads up to {NEWEST_FORMAT}"
        raise fault(blank.position("format"), message, "upgrade prototab")
    settings = read("", table, _SETTINGS)
    if "package" not in table:
        faults.add(blank.position(), "`package` is missing", 'add `package = "my_tables"`')
    plugins = []
    for name, values in settings.pop("plugins", {}).items():
        default: dict[str, Any] = {"out": f"{settings.get('output', blank.output)}/{name}"}
        plugins.append(Plugin(name, **default | read(f"plugins.{name}.", values, _PLUGIN)))
    rules = _read_rules(settings.pop("rules", {}), blank, faults)
    faults.raise_any()
    settings["has_distribution"] = settings.pop("distribution", True)
    if settings.get("imports") and "protos" not in table and not (root / "protos").is_dir():
        settings["protos"] = ()
    return replace(blank, **settings, plugins=tuple(plugins), rules=rules)


def _read_rules(
    table: Mapping[str, object], config: Config, faults: Faults
) -> tuple[tuple[str, str], ...]:
    for rule, bump in table.items():
        from prototab.project.rules import RULES

        position = config.position(f"rules.{rule}")
        if rule not in RULES:
            faults.add(position, f"unknown rule `{rule}`", suggest(rule, RULES))
        elif bump not in ("patch", "minor", "major"):
            faults.add(position, f'`rules.{rule}` must be "patch", "minor" or "major"')
    return tuple((rule, str(bump)) for rule, bump in table.items())


def _text(value: object) -> str:
    if not isinstance(value, str):
        hint = "put it in quotes" if isinstance(value, int | float) else ""
        raise _Invalid("must be a string", hint)
    return value


def _line(value: object) -> str:
    return " ".join(_text(value).split())


def _path(value: object) -> str:
    if not _text(value) or "\0" in _text(value):
        raise _Invalid("must be a path")
    return Path(_text(value).replace("\\", "/")).as_posix()


def _list_of(item: Callable[[object], object]) -> Callable[[object], tuple[object, ...]]:
    def read(value: object) -> tuple[object, ...]:
        if not isinstance(value, list):
            raise _Invalid("must be a list", "put it in square brackets")
        try:
            return tuple(map(item, value))
        except _Invalid as invalid:
            raise _Invalid(f"has an item that {invalid.problem}", invalid.hint) from None

    return read


def _package(value: object) -> str:
    parts = _text(value).split(".")
    if not all(re.fullmatch(_PART, part, re.ASCII) and identifier(part) == part for part in parts):
        plain = (re.sub(r"\W", "_", part, flags=re.ASCII).strip("_") for part in parts)
        usable = ".".join(identifier(part) for part in plain if part) or "my_tables"
        raise _Invalid("must be a name that Python can import and pip install", f"try `{usable}`")
    if top := taken_module(_text(value)):
        raise _Invalid(f"clashes with the module `{top}`", f"try `{top}_tables`")
    return _text(value)


def _modules(value: object) -> tuple[tuple[str, str], ...]:
    if value == "protoc":
        return ((".", ""),)
    if not isinstance(value, dict) or not all(isinstance(name, str) for name in value.values()):
        hint = 'write a table like { "shop/v1" = "shop_api.v1" }'
        raise _Invalid('must be "protoc", or a table of proto folders and Python packages', hint)
    try:
        return tuple((_path(folder or "."), _package(name)) for folder, name in value.items())
    except _Invalid as invalid:
        raise _Invalid(f"has an entry that {invalid.problem}", invalid.hint) from None


def _package_glob(value: object) -> str:
    if not re.fullmatch(r"[\w.*?\[\]!-]+", _text(value), re.ASCII):
        raise _Invalid(f"is not a proto package: `{value}`", 'write it like "*.v1alpha*"')
    return _text(value)


def _roots(value: object) -> tuple[object, ...]:
    if not isinstance(value, str | list):
        raise _Invalid("must be a path, or a list of paths")
    return tuple(dict.fromkeys(_list_of(_path)([value] if isinstance(value, str) else value)))


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise _Invalid("must be true or false", "write it without quotes")
    return value


def _version(value: object) -> str:
    from packaging.version import InvalidVersion, Version

    try:
        Version(_text(value))
    except InvalidVersion:
        raise _Invalid("is not a version number", 'write it like "1.4.0"') from None
    return _text(value).strip()


def _format(value: object) -> int:
    if type(value) is not int or value < 1:
        raise _Invalid("must be 1 or 2", "leave out the quotes" if isinstance(value, str) else "")
    return value


def _proto_file(value: object) -> str:
    if not _path(value).endswith(".proto"):
        hint = 'write it as a proto would import it, like "shop/ledger.proto"'
        raise _Invalid(f"is not a .proto file: `{value}`", hint)
    return _path(value)


def _typescript_file(value: object) -> str:
    if not re.search(r"(?<!\.d)\.[cm]?ts\Z", _path(value)):
        hint = 'write it like "web/tables.ts"; it holds values too, so it cannot be a .d.ts file'
        raise _Invalid("must name a .ts file", hint)
    return _path(value)


def _field_name(value: object) -> str:
    name = _text(value).removeprefix(".")
    if not re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", name, re.ASCII):
        hint = 'write it like "checksum" or "shop.Order.checksum"'
        raise _Invalid(f"is not the name of a field: `{value}`", hint)
    return name


def _one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if _text(value) not in choices:
            listed = " or ".join(f'"{choice}"' for choice in choices)
            raise _Invalid(f"must be {listed}", suggest(_text(value), choices))
        return _text(value)

    return read


def _license(value: object) -> str:
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    try:
        return canonicalize_license_expression(_text(value))
    except InvalidLicenseExpression:
        hint = 'such as "MIT", "Apache-2.0" or "LicenseRef-Proprietary"'
        raise _Invalid("must be an SPDX expression", hint) from None


def _requirement(value: object) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return str(Requirement(_text(value)))
    except InvalidRequirement:
        raise _Invalid(f"is not a requirement: `{value}`", 'write it like "numpy>=2"') from None


def _author(value: object) -> Author:
    if isinstance(value, dict) and value.keys() <= {"name", "email"}:
        email = f"<{_text(value['email'])}>" if "email" in value else ""
        value = f"{_text(value.get('name', ''))} {email}"
    match = _AUTHOR.fullmatch(_line(value)) if isinstance(value, str) else None
    if not match or not (match["name"] or match["email"]):
        raise _Invalid("is not an author", 'write "Name <address>" or {name = ..., email = ...}')
    return Author(match["name"], match["email"] or "")


def _urls(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, dict) or not all(isinstance(url, str) for url in value.values()):
        raise _Invalid("must be a table of strings", 'write it like {Homepage = "https://..."}')
    return tuple((_line(label), _line(url)) for label, url in value.items())


def _plugins(value: object) -> dict[str, dict[str, object]]:
    if not isinstance(value, dict) or not all(isinstance(one, dict) for one in value.values()):
        raise _Invalid("must hold a table for each plugin", "write [tool.prototab.plugins.go]")
    for name in value:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise _Invalid(f"cannot hold `{name}`", "`protoc-gen-go` is named `go`")
    return value


def _rules(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise _Invalid("must be a table of rules and bumps", "write [tool.prototab.rules]")
    return value


def _waiver(value: object) -> Waiver:
    from prototab.project.rules import RULES

    keys = ("rule", "subject", "reason")
    if not isinstance(value, dict):
        raise _Invalid("is not a table", "write [[tool.prototab.waivers]]")
    for key in value:
        if key not in keys:
            raise _Invalid(f"has the unknown key `{key}`", suggest(key, keys))
    for key in keys:
        if not _line(value.get(key, "")):
            raise _Invalid(f"has no `{key}`", "a waiver needs `rule`, `subject` and `reason`")
    waiver = Waiver(*(_line(value[key]) for key in keys))
    if not fnmatch.filter(RULES, waiver.rule):
        raise _Invalid(f"names the unknown rule `{waiver.rule}`", suggest(waiver.rule, RULES))
    return waiver


_PLUGIN: _Readers = {"out": _path, "options": _list_of(_line), "path": _path}
_SETTINGS: _Readers = {
    "package": _package,
    "version": _version,
    "format": _format,
    "unset": _one_of("null", "default"),
    "protos": _roots,
    "specs": _path,
    "output": _path,
    "distribution": _boolean,
    "include": _list_of(_path),
    "exclude": _list_of(_path),
    "imports": _list_of(_proto_file),
    "hex_fields": _list_of(_field_name),
    "base64_fields": _list_of(_field_name),
    "modules": _modules,
    "pool": _one_of("default", "private"),
    "runtime": _one_of("copy", "import"),
    "helpers": _path,
    "templates": _path,
    "typescript": _typescript_file,
    "plugins": _plugins,
    "description": _line,
    "license": _license,
    "license_files": _list_of(_path),
    "authors": _list_of(_author),
    "urls": _urls,
    "dependencies": _list_of(_requirement),
    "unstable": _list_of(_package_glob),
    "waivers": _list_of(_waiver),
    "rules": _rules,
}
