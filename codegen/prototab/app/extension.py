"""How a project's own templates add to the command line of its package."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ..runtime.tables.shape import Shape


class Finished(NamedTuple):
    """Output that needs no converter.

    JSON that holds gviz tables can still be written in every format.
    """

    body: bytes
    format: str = "json"
    """One of the values of `--format`."""
    shapes: Sequence[Shape] = ()
    """Those of the tool's spec, to name the tables by. The command line fills this in."""


class Extension(Protocol):
    """Serves tools from files that their converters cannot read.

    For `list`, it may also have `can_run(tool) -> bool`, to hide what it could not make, and
    `group_of(path, prefix) -> str`, to name the files that are listed together.
    """

    def tools(self) -> Mapping[str, str]:
        """The tools that have no converter, each with a line on what it gives."""
        ...

    def tools_for(self, path: Path) -> Sequence[str]:
        """The tools, with or without a converter, that `prepare` serves from this file.

        It is asked of every file in a folder, so it should go by the name.
        """
        ...

    def prepare(
        self, tool: str, paths: Sequence[Path], options: Mapping[str, str]
    ) -> bytes | Finished:
        """The input of the tool's converter, or the finished output, from these files together.

        They are the files named on the command line, or those of one folder. `options` are the
        pairs of `--option`. A ValueError is shown to the user.
        """
        ...
