"""Renders a project's templates in a sandbox, and turns what they raise into faults."""

import posixpath
import re
import traceback
from collections.abc import Mapping
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from prototab.compiler.backends import escape
from prototab.compiler.backends.templates import OPTIONS, PYTHON_FILTERS
from prototab.compiler.resources import NOTICE
from prototab.project.templates import view
from prototab.schemas.diagnostics import Position, UserError, fault, suggest
from prototab.schemas.files import read_text, walk


class Folder(jinja2.BaseLoader):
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


class Renderer:
    def __init__(self, folder: Folder, variables: Mapping[str, object]) -> None:
        self._folder = folder
        self._variables = {**variables, "notice": NOTICE}
        # The sandbox keeps templates to the view.
        self._environment = SandboxedEnvironment(loader=folder, **OPTIONS)
        self._environment.globals.update(self._variables)
        self._environment.filters.update(PYTHON_FILTERS, literal=_literal)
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
