"""Puts data into HTML, always as text."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from ..tables.cells import as_text
from ..tables.rows import Writable, values
from ..values.text import escape_html, spelt_if_not_finite
from ..values.times import datetime_text

_NOTEBOOK_ROWS = 20
# Notebooks would typeset whatever stands between two dollar signs.
_NOT_TYPESET = '<div class="tex2jax_ignore mathjax_ignore">{}</div>'
_LINK = r"""(?i)<a\s[^<>]*?href=["']?(https?://[^\s"'<>]+)[^<>]*>([^<]*)</a>"""


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return datetime_text(value)
    if isinstance(value, float):
        return str(spelt_if_not_finite(value))
    return "" if value is None else str(value)


def without_markup(html: str) -> str:
    """Its text, with the addresses of its links. What a spec escaped comes out as it was."""
    from html import unescape

    linked = re.sub(_LINK, r"\2 (\1)", html)
    lines = re.sub(r"(?i)<(br|/p|/div|/li|/tr)\b[^<>]*>", "\n", linked)
    return unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", lines)).strip()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def script_safe(json: bytes) -> bytes:
    """The same JSON, in a spelling that cannot end a script or pass for markup."""
    return (
        json.replace(b"<", b"\\u003c")
        .replace("\u2028".encode(), b"\\u2028")
        .replace("\u2029".encode(), b"\\u2029")
    )


def html_table(table: Writable, most: int | None = None) -> str:
    head = _row("th", [column.label for column in table.columns])
    rows = values(table.columns, as_text(table).of(islice(table.source.records(), most)))
    body = "".join([_row("td", row) for row in rows])
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def notebook_view(table: Writable, count: int) -> str:
    size = f"{counted(count, 'row')}, {counted(len(table.columns), 'column')}"
    if count > _NOTEBOOK_ROWS:
        size += f"; the first {_NOTEBOOK_ROWS} rows are shown"
    parts = [f"<p><strong>{escape_html(table.name)}</strong>: {size}</p>"]
    if properties := table.properties.items():
        parts.append(f"<table>{''.join(_row('td', pair) for pair in properties)}</table>")
    if table.columns:
        parts.append(html_table(table, _NOTEBOOK_ROWS))
    return _NOT_TYPESET.format("".join(parts))


def notebook_note(text: str) -> str:
    return _NOT_TYPESET.format(f"<p>{escape_html(text)}</p>")


def _row(tag: str, values: Iterable[object]) -> str:
    cells = "".join([f"<{tag}>{escape_html(cell_text(value))}</{tag}>" for value in values])
    return f"<tr>{cells}</tr>"
