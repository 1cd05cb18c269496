"""Reads a project's spec files."""

from collections.abc import Mapping
from dataclasses import dataclass

from prototab.compiler.spec import spec_paths
from prototab.compiler.spec.nodes import Entries, Node, Scalar
from prototab.compiler.spec.parsing import parse_yaml
from prototab.compiler.spec.shapes import Spec
from prototab.schemas.config import NEWEST_FORMAT, Config
from prototab.schemas.diagnostics import Faults, UserError
from prototab.schemas.files import read_text


@dataclass(frozen=True)
class Specs:
    by_path: dict[str, Spec]
    unreadable: str
    """The text of the files that are not YAML. They may define names that other specs use."""


def read_specs(config: Config, faults: Faults) -> Specs:
    """Reads as much as can be read, and adds what is wrong to `faults`."""
    return parse_specs({path: read_text(config.root / path) for path in spec_paths(config)}, faults)


def parse_specs(texts: Mapping[str, str], faults: Faults) -> Specs:
    by_path, unreadable = {}, ""
    for path, text in texts.items():
        try:
            root = parse_yaml(path, text, faults)
            if root is not None and _has_known_format(root, faults):
                by_path[path] = Spec.model_validate(root, context=faults)
        except UserError as error:
            unreadable += text
            faults.extend(error)
    return Specs(by_path, unreadable)


def reads_defaults(spec: Spec, config: Config) -> bool:
    """Whether an unset field reads as its default there. A `format` of 1 stands for that."""
    by_format = "default" if (spec.format or config.format) == 1 else "null"
    own = spec.unset or (by_format if spec.format == 1 else None)
    return (own or config.unset or by_format) == "default"


def _has_known_format(root: Node, faults: Faults) -> bool:
    written = root.get(Scalar("format", root.span)) if isinstance(root, Entries) else None
    if isinstance(written, Scalar) and written not in map(str, range(1, NEWEST_FORMAT + 1)):
        message = f"this prototab reads spec formats up to {NEWEST_FORMAT}, not `{written}`"
        faults.add(written.position, message, "upgrade prototab")
        return False
    return True
