"""Turns the `breaking` sections of buf's modules into settings of `diff`."""

import glob
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from prototab.schemas.protos import buf

# What buf takes for unstable: v1alpha2, v1p1beta1, v1test and the like.
_UNSTABLE = [
    *(f"*.v[0-9]{stage}*" for stage in ("alpha", "beta", "test")),
    *(f"*.v[0-9]p[0-9]{stage}*" for stage in ("alpha", "beta")),
]
_GATES = {"WIRE": "wire", "WIRE_JSON": "wire,json"}
# Only where buf's rule covers all of ours, so that nothing else is let through.
_RULES = {
    "(PACKAGE_)?ENUM_NO_DELETE": "enum-removed",
    "(PACKAGE_)?EXTENSION_NO_DELETE": "extension-removed",
    "(PACKAGE_)?MESSAGE_NO_DELETE": "message-removed",
    "(PACKAGE_)?SERVICE_NO_DELETE": "service-removed",
    "ENUM_VALUE_NO_DELETE(_UNLESS_NUMBER_RESERVED)?": "enum-value-removed",
    "ENUM_VALUE_SAME_NAME": "enum-value-renamed",
    "ENUM_SAME_TYPE": "enum-closed",
    "EXTENSION_MESSAGE_NO_DELETE": "extension-range-removed",
    "FIELD_NO_DELETE(_UNLESS_NUMBER_RESERVED)?": "field-removed",
    "FIELD_(SAME|WIRE(_JSON)?_COMPATIBLE)_(CARDINALITY|LABEL)": "field-cardinality-changed",
    "FIELD_(SAME|WIRE(_JSON)?_COMPATIBLE)_TYPE": "field-type-changed",
    "FIELD_SAME_DEFAULT": "field-default-changed",
    "FIELD_SAME_JSON_NAME": "field-json-name-changed",
    "FIELD_SAME_NAME": "field-renamed",
    "FIELD_SAME_ONEOF": "field-oneof-changed",
    "FIELD_SAME_UTF8_VALIDATION": "field-utf8-checked",
    "FILE_NO_DELETE": "file-removed",
    "FILE_SAME_PACKAGE": "package-changed",
    "MESSAGE_SAME_REQUIRED_FIELDS": "required-field-added",
    "RPC_NO_DELETE": "rpc-removed",
    "RPC_SAME_IDEMPOTENCY_LEVEL": "rpc-idempotency-changed",
}
# These are about options, whose changes are a patch anyway.
_HARMLESS = re.compile(r"FILE_SAME_\w+|FIELD_SAME_(CPP_|CTYPE|JAVA_|JSTYPE)\w*|\w+_JSON_FORMAT")


@dataclass
class Carried:
    settings: dict[str, object] = field(default_factory=dict)
    fail_on: str = ""
    """The option of `diff` that stands for buf's categories."""
    left: list[str] = field(default_factory=list)
    """What has no counterpart, so that `diff` is stricter than buf was."""


def carry_over(modules: Mapping[buf.Module, Collection[PurePosixPath]]) -> Carried:
    """`modules` are the project's own, each with its files."""
    if not any(module.breaking for module in modules):
        return Carried()
    sections = {module: module.breaking or buf.Breaking() for module in modules}
    gates = {_GATES.get(name, "major") for s in sections.values() for name in s.used or ["FILE"]}
    carried = Carried(fail_on="major" if "major" in gates else max(gates, key=len))

    sparing = {section.spares_unstable for section in sections.values()}
    if sparing == {True}:
        carried.settings["unstable"] = _UNSTABLE
    elif True in sparing:
        carried.left.append("ignore_unstable_packages, which only some modules set")

    everywhere = set.intersection(*(set(section.excepted) for section in sections.values()))
    rules, waivers = {}, []
    for module, section in sections.items():
        for name, path in [*((name, module.root) for name in section.excepted), *section.ignored]:
            if (rule := _our_rule(name)) is None:
                carried.left += [] if _HARMLESS.fullmatch(name) or name in carried.left else [name]
            elif name in everywhere:
                rules[rule] = "minor"
            else:
                subjects = _subjects(PurePosixPath(path), module, modules[module])
                waivers += [(rule, subject) for subject in subjects]
    if rules:
        carried.settings["rules"] = rules
    if waivers:
        carried.settings["waivers"] = [
            {"rule": rule, "subject": subject, "reason": "Not checked by buf.yaml."}
            for rule, subject in dict.fromkeys(waivers)
        ]
    return carried


def _our_rule(name: str) -> str | None:
    matching = (rule for pattern, rule in _RULES.items() if re.fullmatch(pattern, name))
    return next(matching, None) if name else "*"


def _subjects(
    path: PurePosixPath, module: buf.Module, files: Collection[PurePosixPath]
) -> Iterator[str]:
    """Globs of the import paths of a module's files at or below `path`."""
    root = PurePosixPath(module.root)
    places = [path] if root in path.parents else []
    if root.is_relative_to(path):  # Other modules may have files in the same top folder.
        places = sorted({file if file.parent == root else file.parent for file in files})
    for place in places:
        name = glob.escape(str(place.relative_to(root)))
        yield name if place.suffix == ".proto" else f"{name}/*"
