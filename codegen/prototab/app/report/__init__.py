"""A self-contained page with tables and charts. The data reaches it only as JSON."""

import base64
import hashlib
import importlib.util
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path
from string import Template

from ...runtime.extras import how_to_install
from ...runtime.outputs.gviz import dumps
from ...runtime.outputs.markup import script_safe
from ...runtime.spool import Spool
from ...runtime.table import AnyTable
from ...runtime.tables.rows import Record
from ...runtime.values.text import escape_html
from ..console import report
from ..heading import Heading
from ..presentation import leads, styled
from . import budget
from .content import parent_content, table_content
from .head import head_content
from .runs import names_by_tool

_CHARTS_MISSING = (
    f"charts are left out, as plotly is not installed: {how_to_install('plotly', 'charts')}"
)
# They share one scope. The last builds the page.
_SCRIPTS = (
    *("elements", "units", "cells", "tables", "sorting", "filters", "totals", "spread"),
    *("choices", "links", "saving", "panel", "grid", "controls", "contents"),
    *("points", "bars", "axes", "plots", "charts", "page"),
)


def encode(tables: Sequence[AnyTable], heading: Heading) -> Iterator[bytes]:
    """The rows are read first, as the page repeats what is reported on the way."""
    spool: Spool[list[Record]] = Spool()
    stored = [budget.store(table, spool) for table in styled(tables)]
    stored.sort(key=lambda each: not leads(each.table))
    shown = [each.table for each in stored]
    names = names_by_tool(table.files for table in shown)
    data, cuts, charted = [], [], False
    for each, room in zip(stored, budget.rooms(stored), strict=True):
        content = table_content(each, room, names, tables)
        data.append(script_safe(dumps({**content, "parent": parent_content(each.table, shown)})))
        charted = charted or bool(content["charts"] and each.size + each.table.left_out)
        cuts += [f"{each.size - room:,} of {each.table.name}"] if room < each.size else []
        del content  # One table's cells are held at a time.
    library = _chart_library() if charted else None
    if charted and not library:
        report("warning", _CHARTS_MISSING)
    if cuts:
        report(
            "warning",
            f"a report holds at most {budget.ROW_BUDGET:,} rows, or fewer long ones,"
            f" and leaves out {', '.join(cuts)};"
            " `--table` gives one table all the room, and other formats have every row",
        )
    head = head_content(heading, shown, names) | {"drawsCharts": bool(library)}
    yield from _page(heading, script_safe(dumps(head)), b"[%b]" % b",".join(data), library)


def _page(heading: Heading, head: bytes, data: bytes, library: Path | None) -> Iterator[bytes]:
    scripts = ["\n".join(['"use strict";', *(_asset(f"scripts/{name}.js") for name in _SCRIPTS)])]
    # It comes last, so that the tables are on the screen while it loads.
    scripts += [library.read_text("utf-8")] if library else []
    page = Template(_asset("page.html")).substitute(
        title=escape_html(heading.title),
        subtitle=escape_html(heading.subtitle),
        doc=escape_html(heading.doc),
        message=escape_html(heading.message),
        style=_asset("style.css"),
        hashes=" ".join(map(_hash, scripts)),
    )
    yield page.encode()
    for id_, content in (b"head", head), (b"data", data):
        yield b'<script type="application/json" id="%b">%b</script>\n' % (id_, content)
    yield from (f"<script>{script}</script>\n".encode() for script in scripts)


def _chart_library() -> Path | None:
    """Plotly's script. Its Python side is slow to import, and not needed."""
    spec = importlib.util.find_spec("plotly")
    if spec is None or spec.origin is None:
        return None
    script = Path(spec.origin).parent / "package_data" / "plotly.min.js"
    return script if script.is_file() else None


def _asset(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")


def _hash(script: str) -> str:
    """The page lets the browser run these scripts, and nothing else."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
