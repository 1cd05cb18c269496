"""Digests of the files in `include` roots, to tell when one changed and was not compared."""

import hashlib
import json
from collections.abc import Mapping

from prototab.schemas.config import Config
from prototab.schemas.files import clean_bytes, read_if_present
from prototab.schemas.messages import listed
from prototab.schemas.protos.sources import proto_files
from prototab.versions.contract.model import Contract

FILE_NAME = "included.json"
_FORMAT = 1
_SHOWN = 5

Digests = Mapping[str, str]
"""By import path."""


def of_project(config: Config) -> Digests:
    own = [config.root / folder for folder in (*config.protos, config.generated_folder)]
    digests: dict[str, str] = {}
    for root in (config.root / folder for folder in config.include):
        for name in proto_files(root, own):
            data = clean_bytes(read_if_present(root / name) or b"")
            digests.setdefault(name, hashlib.sha256(data).hexdigest()[:12])
    return digests


def warnings(old: Digests | None, new: Digests | None, compared: Contract) -> list[str]:
    """None stands for a side that does not tell. A file that is only added breaks nothing."""
    if old is None or new is None:
        return []
    changed = {name for name, digest in old.items() if new.get(name) != digest}
    names = sorted(changed - {file.name for file in compared.files})
    if not names:
        return []
    return [
        f"changed in an `include` root, and not compared: {listed(names, _SHOWN)};"
        " list that root in `protos` to compare all of it"
    ]


def dump(digests: Digests) -> bytes:
    document = {"format": _FORMAT, "files": digests}
    return (json.dumps(document, indent=1, sort_keys=True) + "\n").encode()


def load(data: bytes | None) -> Digests | None:
    """It only serves a warning, so one that cannot be read counts as absent."""
    try:
        document = json.loads(data or b"")
        return dict(document["files"]) if document["format"] == _FORMAT else None
    except (ValueError, LookupError, TypeError):
        return None
