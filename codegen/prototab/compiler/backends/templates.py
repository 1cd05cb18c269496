"""Finds and renders Jinja templates."""

from collections.abc import Callable
from functools import cache
from typing import Any

import jinja2

from prototab.compiler.backends import escape
from prototab.compiler.resources import NOTICE, TEMPLATES

OPTIONS: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "auto_reload": False,
}
PYTHON_FILTERS: dict[str, Callable[..., str]] = {
    "literal": escape.literal,
    "docstring": escape.docstring,
    "comment": escape.comment,
}


@cache
def _environment() -> jinja2.Environment:
    """Strict, and with the filters that keep users' text as text."""
    made = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), **OPTIONS)
    made.filters.update(PYTHON_FILTERS, toml=escape.toml, markdown=escape.markdown)
    made.globals.update(notice=NOTICE)
    return made


def render(template: str, /, **context: object) -> str:
    """Renders one of `templates/package/`."""
    return _environment().get_template(template).render(context)
