"""Renders and copies the files in a project's `templates` folder.

They are the user's input, so unlike the rest of this stage they can have faults.
"""

import ast
import re
import warnings
from collections.abc import Iterable

from prototab.compiler.model.project import Project
from prototab.project.templates.clashes import PYTHON_SUFFIXES, TakenPaths
from prototab.schemas.config import Config
from prototab.schemas.diagnostics import Faults, Position, fault
from prototab.schemas.files import clean_bytes, walk

_SUFFIXES = (".jinja", ".jinja2", ".j2")
_PARTIALS = "partials/"


def extends_command_line(config: Config) -> bool:
    if config.templates is None:
        return False
    return "_cli_extension.py" in map(_target, walk(config.root / config.templates))


def _target(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(_SUFFIXES) else name


def emit_project_templates(project: Project, generated: Iterable[str]) -> dict[str, bytes]:
    """Paths are relative to the output folder, as are those that are already `generated`."""
    config = project.config
    if config.templates is None:
        return {}
    # Slow to import, and of no use to most projects.
    from prototab.project.templates import view
    from prototab.project.templates.rendering import Folder, Renderer

    folder = Folder(config.root, config.templates)
    if not folder.path.is_dir():
        raise fault(
            config.position("templates"), f"`templates` is not a folder: {config.templates}"
        )
    if config.root.resolve().is_relative_to(folder.path.resolve()):
        hint = 'choose a folder of its own, such as "templates"'
        raise fault(config.position("templates"), "`templates` holds the whole project", hint)
    renderer = Renderer(folder, view.variables(project))
    taken = TakenPaths(generated)
    faults = Faults()
    files = {}
    for name in folder.names:
        if name.startswith(_PARTIALS):
            continue
        with faults.collect():
            is_template = _target(name) != name
            target = f"{config.package_path}/{_target(name)}"
            taken.claim(target, folder.shown(name))
            if hidden := re.fullmatch(r"(tool|gviz_response)(/.*)?\.py", _target(name)):
                message = f"importing this would hide the package's function `{hidden[1]}`"
                raise fault(Position(folder.shown(name)), message, "give it another name")
            data = renderer.render(name) if is_template else (folder.path / name).read_bytes()
            if target.endswith(PYTHON_SUFFIXES):
                data = clean_bytes(data)
                _check_python(data, folder.shown(name), is_template)
            files[target] = data
    faults.raise_any()
    return files


def _check_python(code: bytes, source: str, is_template: bool) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except ValueError as error:
        raise fault(Position(source), f"not valid Python: {error}") from None
    except SyntaxError as error:
        if not is_template:
            position = Position(source, error.lineno or 1, max(error.offset or 1, 1))
            raise fault(position, f"not valid Python: {error.msg}") from None
        message = f"line {error.lineno} of the result is not valid Python: {error.msg}"
        raise fault(Position(source), message, f"it reads: {(error.text or '').strip()}") from None
