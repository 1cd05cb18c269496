"""Runs the `examples` of a project's specs, as they are on disk, against their goldens."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from prototab.api import goldens
from prototab.api.tools import Choice, load_tool
from prototab.app.console import cause_of
from prototab.compiler.check.params import written_value
from prototab.compiler.spec import shapes
from prototab.compiler.spec.reading import read_specs
from prototab.infer.samples import Samples
from prototab.project.goldens import golden_path
from prototab.project.settings import load_config
from prototab.runtime.converter import Converter
from prototab.runtime.inputs import Feed
from prototab.runtime.params import param_named
from prototab.runtime.table import TablesByName
from prototab.schemas.diagnostics import Faults, fault, suggest
from prototab.schemas.files import read_text


class Outcome(NamedTuple):
    name: str
    golden: str
    """Its path in the project."""
    problems: list[str]
    text: str | None = None
    """What the golden would be now. None if the example cannot be run."""


def run_examples(tools: Sequence[str], warn: Callable[[str, str], None]) -> Iterator[Outcome]:
    """In the project of this folder: of these tools, or else of all. `warn` takes a text and its place."""
    for tool, examples in _examples(tools).items():
        loaded = load_tool(Choice([Path()], tool=tool), Samples([]), note=lambda _: None)
        for name, example in examples.items():
            converter = loaded.tools._converter(tool)
            yield _outcome(converter, name, example, warn)


def _examples(tools: Sequence[str]) -> dict[str, dict[str, shapes.Example]]:
    faults = Faults()
    specs = read_specs(load_config(Path()), faults).by_path.values()
    faults.raise_any()
    found: dict[str, dict[str, shapes.Example]] = {}
    for spec in filter(lambda spec: spec.examples, specs):
        if not (spec.tool and spec.input):
            raise fault(spec.position, "a spec with `examples` needs `tool` and `input`")
        found[str(spec.tool)] = {str(name): each for name, each in spec.examples.items()}
    for name in tools:
        if name not in found:
            raise fault(None, f"no tool `{name}` has `examples`", suggest(name, found))
    return {name: found[name] for name in tools or sorted(found)}


def _outcome(
    converter: Converter[TablesByName],
    name: str,
    example: shapes.Example,
    warn: Callable[[str, str], None],
) -> Outcome:
    title, path = f"{converter.name}/{name}", golden_path(converter.name, name)
    files = [Path(file) for file in example.input]
    feed = Feed(files if len(files) > 1 else files[0], warn=lambda text: warn(text, title))
    try:
        params = {
            str(key): written_value(param_named(converter.params, key), written)
            for key, written in example.params.items()
        }
        now = goldens.golden_of(converter.given(**params), feed)
    except (ValueError, OSError) as error:
        return Outcome(title, path, [f"cannot be run: {cause_of(error)}"])
    try:
        problems = [*goldens.differences(goldens.read_golden(read_text(Path(path))), now)]
    except FileNotFoundError:
        problems = [f"{path} is missing"]
    except ValueError as error:
        problems = [f"{path} is damaged: {error}"]
    return Outcome(title, path, problems, goldens.golden_text(now))
