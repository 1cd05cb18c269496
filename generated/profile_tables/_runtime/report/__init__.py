"""A self-contained page with tables and charts. The data reaches it only as JSON."""

import base64
import hashlib
import importlib.util
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from ..frame import Frame
from ..gviz import dumps
from ..markup import cell_text, script_safe
from ..presentation import for_people
from ..shape import Column
from ..text import escape_html

CHARTS_MISSING = (
    "charts are left out, as plotly is not installed:"
    " run `pip install plotly`, or install this package with its `charts` extra"
)
_EXACT_IN_JAVASCRIPT = 2**53


def chart_library() -> Path | None:
    """Plotly's script. Its Python side is slow to import, and not needed."""
    spec = importlib.util.find_spec("plotly")
    if spec is None or spec.origin is None:
        return None
    script = Path(spec.origin).parent / "package_data" / "plotly.min.js"
    return script if script.is_file() else None


class Report:
    def __init__(
        self,
        frames: Sequence[Frame],
        title: str,
        subtitle: str,
        failures: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.frames, self.title, self.subtitle = for_people(frames), title, subtitle
        lacking = any(frame.charts for frame in frames) and not chart_library()
        self.warnings = [CHARTS_MISSING] if lacking else []

    def encode(self) -> Iterator[bytes]:
        return _encode(self.frames, self.title, self.subtitle)


def _encode(frames: Sequence[Frame], title: str, subtitle: str) -> Iterator[bytes]:
    tables = [_table(frame) for frame in frames]
    scripts = [_asset("charts.js"), _asset("tables.js")]
    note = ""
    if any(table["charts"] for table in tables):
        if library := chart_library():
            scripts.insert(0, library.read_text("utf-8"))
        else:
            note = escape_html(CHARTS_MISSING.capitalize().replace("`", ""))
    page = Template(_asset("page.html")).substitute(
        title=escape_html(title),
        subtitle=escape_html(subtitle),
        note=note,
        style=_asset("style.css"),
        hashes=" ".join(map(_hash, scripts)),
    )
    yield page.encode()
    yield b'<script type="application/json" id="data">%b</script>\n' % script_safe(dumps(tables))
    yield from (f"<script>{script}</script>\n".encode() for script in scripts)


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")


def _hash(script: str) -> str:
    """The page lets the browser run these scripts, and nothing else."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _table(frame: Frame) -> dict[str, Any]:
    ids = {column.id for column in frame.columns}
    return {
        "name": frame.name,
        "doc": frame.doc,
        "size": len(frame.records),
        "leftOut": frame.left_out,
        "origin": frame.origin,
        "properties": [
            (name, value if isinstance(value, float) else cell_text(value))
            for name, value in frame.properties.items()
        ],
        "columns": [_column(frame, column) for column in frame.columns],
        "charts": [
            chart._replace(y=tuple(y for y in chart.y if y in ids))._asdict()
            for chart in frame.charts
            if chart.x in ids and ids.intersection(chart.y)
        ],
    }


def _column(frame: Frame, column: Column) -> dict[str, Any]:
    values = frame.values(column)
    if column.kind in ("datetime", "bool"):
        values = [cell_text(value) or None for value in values]
    elif column.kind in ("int", "uint"):
        values = [str(v) if v and abs(v) > _EXACT_IN_JAVASCRIPT else v for v in values]
    return {
        "id": column.id,
        "label": column.label,
        "type": column.type,
        "role": column.role,
        "values": values,
        "texts": frame.texts(column),
    }
