from collections.abc import Mapping, Sequence
from pathlib import Path

from ._runtime.extension import Finished


def tools() -> dict[str, str]:
    return {"size": "The size of a file."}


def tools_for(path: Path) -> list[str]:
    return ["size"] if path.suffix == ".txt" else []


def prepare(tool: str, paths: Sequence[Path], options: Mapping[str, str]) -> bytes | Finished:
    return Finished(f'{{"{options["key"]}": {paths[0].stat().st_size}}}'.encode(), "json")
