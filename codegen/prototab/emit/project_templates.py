"""Renders and copies the files in a project's `templates` folder.

They are the user's input, so unlike the rest of this stage they can have faults.
"""

import ast
import posixpath
import re
import traceback
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from prototab.diagnostics import Faults, Position, UserError, fault, suggest
from prototab.emit import escape, view
from prototab.emit.templates import OPTIONS
from prototab.files import clean_bytes, read_text, walk
from prototab.model.config import Config
from prototab.model.tools import Project
from prototab.resources import NOTICE

_SUFFIXES = (".jinja", ".jinja2", ".j2")
_PARTIALS = "partials/"
_PYTHON = (".py", ".pyi")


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
    folder = _Folder(config.root, config.templates)
    if not folder.path.is_dir():
        raise fault(
            config.position("templates"), f"`templates` is not a folder: {config.templates}"
        )
    if config.root.resolve().is_relative_to(folder.path.resolve()):
        hint = 'choose a folder of its own, such as "templates"'
        raise fault(config.position("templates"), "`templates` holds the whole project", hint)
    renderer = _Renderer(folder, view.variables(project))
    places = _Places(generated)
    faults = Faults()
    files = {}
    for name in folder.names:
        if name.startswith(_PARTIALS):
            continue
        with faults.collect():
            is_template = _target(name) != name
            target = f"{config.package}/{_target(name)}"
            places.claim(target, folder.shown(name))
            if hidden := re.fullmatch(r"(tool|gviz_response)(/.*)?\.py", _target(name)):
                message = f"importing this would hide the package's function `{hidden[1]}`"
                raise fault(Position(folder.shown(name)), message, "give it another name")
            data = renderer.render(name) if is_template else (folder.path / name).read_bytes()
            if target.endswith(_PYTHON):
                data = clean_bytes(data)
                _check_python(data, folder.shown(name), is_template)
            files[target] = data
    faults.raise_any()
    return files


class _Folder(jinja2.BaseLoader):
    def __init__(self, root: Path, name: str) -> None:
        self.path = root / name
        self._name = name
        self.names = [name for name in walk(self.path) if not name.endswith("~")]
        self.sources: dict[str, str] = {}
        """The text of each template that was loaded, by its shown path."""

    def shown(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._name, name))

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        if template not in self.names:
            raise jinja2.TemplateNotFound(template)
        shown = self.shown(template)
        self.sources[shown] = read_text(self.path / template)
        return self.sources[shown], shown, None


class _Renderer:
    def __init__(self, folder: _Folder, variables: Mapping[str, object]) -> None:
        self._folder = folder
        self._variables = {**variables, "notice": NOTICE}
        # The sandbox keeps templates to the view.
        self._environment = SandboxedEnvironment(loader=folder, **OPTIONS)
        self._environment.globals.update(self._variables)
        self._environment.filters.update(
            literal=_literal, docstring=escape.docstring, comment=escape.comment
        )
        # Output is deterministic.
        del self._environment.filters["random"], self._environment.globals["lipsum"]

    def render(self, name: str) -> bytes:
        try:
            return self._environment.get_template(name).render().encode()
        except Exception as error:  # A template is a program: it may raise anything.
            raise self._fault(name, error) from None

    def _fault(self, name: str, error: Exception) -> UserError:
        word, hint = "", ""
        if isinstance(error, jinja2.TemplateNotFound):
            word = str(error.name)
            message, hint = f"no template `{word}`", suggest(word, self._folder.names)
        elif isinstance(error, jinja2.TemplateError):
            word, message, hint = self._reword(error.message or "")
        elif isinstance(error, RecursionError):
            message = "this template uses itself without end"
        else:
            message = f"{type(error).__name__}: {error}"
        return fault(self._position(name, error, word), message, hint)

    def _reword(self, message: str) -> tuple[str, str, str]:
        """The name at fault, a message and a hint, from one of Jinja's messages."""
        if found := re.fullmatch(r"'(\w+)' is undefined", message):
            return found[1], f"unknown name `{found[1]}`", suggest(found[1], self._variables)
        if found := re.match(r"No filter named '(\w+)'", message):
            filters = self._environment.filters
            return found[1], f"unknown filter `{found[1]}`", suggest(found[1], filters)
        if found := re.fullmatch(r"'[\w.]*?(\w+)(?: object)?' has no attribute '(.*)'", message):
            kind, word = found.groups()
            if kind == "dict":
                return word, f"no key `{word}`", f'if it may be absent, write `.get("{word}")`'
            members = getattr(getattr(view, kind, None), "__annotations__", ())
            return word, f"this {kind.lower()} has no `{word}`", suggest(word, members)
        quoted = re.search(r"'([^']+)'", message)
        return quoted[1] if quoted else "", message.rstrip("."), ""

    def _position(self, name: str, error: Exception, word: str) -> Position:
        """Jinja knows only the line; the column is that of `word`, or of the line's first tag."""
        sources = self._folder.sources
        path, line = self._folder.shown(name), 1
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename in sources:
                path, line = frame.f_code.co_filename, number
        text = "".join(sources.get(path, "").split("\n")[line - 1 : line])
        tag = re.search(r"\{[{%]", text)
        start = tag.start() if tag else 0
        found = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(text, start)
        return Position(path, line, (found.start() if word and found else start) + 1)


def _literal(value: object) -> str:
    # Making text of an undefined value raises the error that names it.
    return str(value) if isinstance(value, jinja2.Undefined) else escape.literal(value)


class _Places:
    """Tells when two files would be one on disk, or one module to Python."""

    def __init__(self, generated: Iterable[str]) -> None:
        self._files: dict[str, tuple[str, str]] = {}
        self._folders: dict[str, tuple[str, str]] = {}
        for path in generated:
            self._add(path, "prototab")
            if path.endswith(".py"):
                self._files.setdefault(f"{path}i".casefold(), (path, "prototab"))

    def claim(self, path: str, source: str) -> None:
        key = path.casefold()
        folders = _folders(key)
        others = [
            self._files.get(key),
            self._folders.get(key),
            self._folders.get(key.rpartition(".")[0]) if key.endswith(_PYTHON) else None,
            *(self._files.get(folder + suffix) for folder in folders for suffix in ("", ".py")),
        ]
        for other, owner in filter(None, others):
            message = f"`{path}` clashes with `{other}`, which comes from {owner}"
            raise fault(Position(source), message, "give this file another name")
        self._add(path, source)

    def _add(self, path: str, source: str) -> None:
        self._files[path.casefold()] = (path, source)
        for folder in _folders(path):
            self._folders.setdefault(folder.casefold(), (f"{folder}/", source))


def _folders(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents[:-1]]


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
