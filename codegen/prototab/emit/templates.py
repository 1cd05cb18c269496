"""Finds and renders Jinja templates."""

from functools import cache
from typing import Any

import jinja2

from prototab.emit import escape
from prototab.resources import NOTICE, TEMPLATES

OPTIONS: dict[str, Any] = {
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
    "auto_reload": False,
}


def environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    """Strict, and with the filters that keep users' text as text."""
    made = jinja2.Environment(loader=loader, **OPTIONS)
    made.filters.update(literal=escape.literal, docstring=escape.docstring, comment=escape.comment)
    made.filters.update(toml=escape.toml, markdown=escape.markdown)
    made.globals.update(notice=NOTICE)
    return made


@cache
def _package_environment() -> jinja2.Environment:
    return environment(jinja2.FileSystemLoader(TEMPLATES))


def render(template: str, /, **context: object) -> str:
    """Renders one of `templates/package/`."""
    return _package_environment().get_template(template).render(context)
