"""Finds and renders Jinja templates."""

from functools import cache
from pathlib import Path

import jinja2

from prototab.emit import escape

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the templates inside the package; a checkout keeps them at its root.
TEMPLATES = (
    _PACKAGE / "templates"
    if (_PACKAGE / "templates").is_dir()
    else _PACKAGE.parent.parent / "templates" / "package"
)


def environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    """Strict, and with the filters that keep users' text as text."""
    made = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    made.filters.update(literal=escape.literal, docstring=escape.docstring, comment=escape.comment)
    return made


@cache
def _package_environment() -> jinja2.Environment:
    return environment(jinja2.FileSystemLoader(TEMPLATES))


def render(template: str, /, **context: object) -> str:
    """Renders one of `templates/package/`."""
    return _package_environment().get_template(template).render(context)
