"""The files of a new project."""

import posixpath
import shlex
from collections.abc import Mapping
from urllib.parse import quote

from prototab.compiler.backends.templates import render
from prototab.compiler.resources import TEMPLATES
from prototab.project.goldens import golden_path
from prototab.project.package.distribution import spec_schema_path
from prototab.schemas.config import Config
from prototab.schemas.files import read_if_present

EXAMPLE_PROTO = "shop/ledger.proto"
SAMPLE = "samples/example.ledger.pb"


def settings(values: Mapping[str, object]) -> str:
    return render("init/table.toml.jinja", settings=values)


def example_proto() -> str:
    return (TEMPLATES / "init/ledger.proto").read_text("utf-8")


def editor_hint(config: Config) -> str:
    """The first line of a spec, which lets an editor check and complete it."""
    schema = posixpath.relpath(f"{config.output}/{spec_schema_path(config)}", config.specs)
    return f"# yaml-language-server: $schema={quote(schema)}\n"


def starter_files(config: Config, sample: bytes | None) -> dict[str, bytes]:
    """By their paths in the project. With a `sample`, the example's proto and spec are there too."""
    makefile = render(
        "init/Makefile.jinja",
        package=config.package,
        output=shlex.quote(config.output).replace("$", "$$"),
        sample=sample and SAMPLE,
    )
    files = {
        "Makefile": makefile.encode(),
        ".gitignore": b"__pycache__/\ndist/\n",
    }
    if sample is None:
        return files
    spec = editor_hint(config) + render("init/sales.yaml.jinja")
    spec_path = f"{config.specs}/sales.yaml"
    files |= {
        f"{config.protos[0]}/{EXAMPLE_PROTO}": example_proto().encode(),
        spec_path: spec.encode(),
        SAMPLE: sample,
    }
    # The golden is true only of this spec.
    if read_if_present(config.root / spec_path) in (None, spec.encode()):
        files[golden_path("sales", "example")] = (TEMPLATES / "init/example.json").read_bytes()
    return files
