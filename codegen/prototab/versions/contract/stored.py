"""The contract as a file.

Every later prototab must open what this writes. So a field that the model gains needs a default,
and a change of meaning needs a new format, with a reader kept for each earlier one.
"""

import base64
import dataclasses
import json
import types
import typing
from functools import cache
from typing import Any

from prototab.compiler.resources import NOTICE
from prototab.schemas.packages.serialized import parse_file
from prototab.versions.contract.model import Contract, PackageContract

FORMAT = 2
_KIND = "prototab contract"


def dump(contract: Contract) -> bytes:
    document = {
        "notice": NOTICE,
        "kind": _KIND,
        "format": FORMAT,
        "package": contract.package,
        "files": [
            {
                "name": file.name,
                "module": contract.modules[file.name],
                "descriptor": base64.b64encode(file.SerializeToString(deterministic=True)).decode(),
            }
            for file in contract.files
        ],
    }
    return (json.dumps(document, indent=1, ensure_ascii=False, default=_stated) + "\n").encode()


def _stated(record: Any) -> dict[str, object]:
    """A field that has its default is left out, so a default must never change."""
    values = ((field, getattr(record, field.name)) for field in dataclasses.fields(record))
    return {field.name: value for field, value in values if value != field.default}


def is_contract(data: bytes) -> bool:
    """Other software has files of the same name."""
    return f'"{_KIND}"'.encode() in data


def is_outdated(data: bytes) -> bool:
    """Whether it is from a prototab to which the same specs meant something else."""
    return is_contract(data) and b'\n "format": 1,' in data


def load(data: bytes) -> Contract:
    """Raises ValueError."""
    try:
        document = json.loads(data)
        if (found := _typed(int, document["format"])) > FORMAT:
            raise _NewerFormat(
                f"the contract has format {found}, and this prototab reads formats up to {FORMAT}:"
                " upgrade prototab"
            )
        if found == 1:
            _translate_format_1(document["package"])
        entries = document["files"]
        files = tuple(parse_file(base64.b64decode(entry["descriptor"])) for entry in entries)
        modules = {_typed(str, entry["name"]): _typed(str, entry["module"]) for entry in entries}
        return Contract(files, modules, _typed(PackageContract, document["package"]))
    except _NewerFormat:
        raise
    except KeyError as error:
        raise ValueError(f"the contract is damaged: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"the contract is damaged: {error}") from None


def _translate_format_1(package: dict[str, Any]) -> None:
    """Such a contract gave each tool the format of its spec, which was 1 unless it is stated."""
    for tool in package["tools"]:
        if tool.get("format", 1) != 1:
            continue
        tool.update(unset="default", defaults=None)
        for column in (column for table in tool["tables"] for column in table["columns"]):
            # Integers had 64 bits for as long as their values fitted, and then grew.
            for key in ("kind", "cell_type"):
                if column.get(key) in ("int", "uint"):
                    column[key] += "64"
            column["grows"] = column.get("may_overflow", False)


class _NewerFormat(ValueError):
    pass


@cache
def _field_types(record: type) -> dict[str, Any]:
    return {field.name: field.type for field in dataclasses.fields(record)}


def _typed(type_: Any, value: Any) -> Any:
    """JSON as the model's type. Keys that this version does not know are skipped."""
    if type(value) is type_:
        return value
    if isinstance(type_, types.UnionType):  # of one type and None
        return None if value is None else _typed(typing.get_args(type_)[0], value)
    if typing.get_origin(type_) is tuple and isinstance(value, list):
        return tuple(_typed(typing.get_args(type_)[0], item) for item in value)
    if isinstance(type_, type) and dataclasses.is_dataclass(type_) and isinstance(value, dict):
        known = _field_types(type_)
        return type_(**{key: _typed(known[key], value[key]) for key in known if key in value})
    raise TypeError(f"found {type(value).__name__} in place of {type_.__name__}")
