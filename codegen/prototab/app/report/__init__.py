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
from ...runtime.table import AnyTable
from ...runtime.values.text import escape_html
from .content import ROW_BUDGET, page_content

_CHARTS_MISSING = (
    f"charts are left out, as plotly is not installed: {how_to_install('plotly', 'charts')}"
)
_SCRIPTS = ("cells.js", "queries.js", "points.js", "plots.js", "charts.js", "tables.js", "page.js")


class Report:
    def __init__(
        self,
        frames: Sequence[AnyTable],
        title: str,
        subtitle: str,
        failures: Sequence[tuple[str, str]] = (),
    ) -> None:
        """`failures` are the place and the cause of each file that gave no tables."""
        self._title, self._subtitle = title, subtitle
        tables, head = page_content(frames)
        charted = any(table["charts"] for table in tables)
        self._library = _chart_library() if charted else None
        self.warnings = [_CHARTS_MISSING] if charted and not self._library else []
        """What the page lacks. It says so itself too."""
        if cuts := [
            f"{table['overBudget']:,} of {table['name']}" for table in tables if table["overBudget"]
        ]:
            self.warnings.append(
                f"a report holds at most {ROW_BUDGET:,} rows, or fewer long ones,"
                f" and leaves out {', '.join(cuts)};"
                " `--table` gives one table all the room, and other formats have every row"
            )
        notes = [text[0].upper() + text[1:].replace("`", "") + "." for text in self.warnings]
        head |= {
            "drawsCharts": bool(self._library),
            "notes": notes,
            "failures": list(map(tuple, failures)),
        }
        self._content = {b"head": head, b"data": tables}

    def encode(self) -> Iterator[bytes]:
        scripts = ["\n".join(['"use strict";', *map(_asset, _SCRIPTS)])]
        # It comes last, so that the tables are on the screen while it loads.
        scripts += [self._library.read_text("utf-8")] if self._library else []
        page = Template(_asset("page.html")).substitute(
            title=escape_html(self._title),
            subtitle=escape_html(self._subtitle),
            style=_asset("style.css"),
            hashes=" ".join(map(_hash, scripts)),
        )
        yield page.encode()
        for id_, content in self._content.items():
            data = script_safe(dumps(content))
            yield b'<script type="application/json" id="%b">%b</script>\n' % (id_, data)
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
