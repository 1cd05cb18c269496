"""Writes the README's sample, examples/spans.pb, and docs/report.png, the picture of its report.

Run it from the repository's root. It needs prototab with the extras `arrow` and `charts`, and Chromium.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import prototab

SAMPLE, PICTURE = Path("examples/spans.pb"), Path("docs/report.png")
# What a made-up checkout calls, in order: the service, the operation and its usual milliseconds.
CALLS = [
    ("cart", "load cart", 25),
    ("stock", "reserve items", 60),
    ("payments", "charge card", 140),
    ("mail", "send receipt", 45),
]
START_NS = 1_706_702_400 * 10**9


def checkout(chance: random.Random, start: int) -> list[object]:
    """The spans of one request, each with its service."""
    trace, root = chance.randbytes(16), chance.randbytes(8)

    def span(service: str, name: str, start: int, end: int, **more: object) -> object:
        times = {"start_time_unix_nano": start, "end_time_unix_nano": end}
        attribute = {"key": "service.name", "value": {"string_value": service}}
        return {
            "resource": {"attributes": [attribute]},
            "scope_spans": [{"spans": [{"trace_id": trace, "name": name, **times, **more}]}],
        }

    spans, now = [], start
    for service, name, usual_ms in CALLS:
        end = now + round(usual_ms * chance.lognormvariate(0, 0.5) * 1000) * 1000
        ids = {"span_id": chance.randbytes(8), "parent_span_id": root}
        status = {"code": 2} if chance.random() < 0.03 else {}
        spans.append(span(service, name, now, end, status=status, **ids))
        now = end + 2 * 10**6
    return [span("shop", "checkout", start, now, span_id=root), *spans]


def main() -> None:
    chance = random.Random(1)
    spans = [span for n in range(60) for span in checkout(chance, START_NS + n * 10**9)]
    (data,) = prototab.encode([{"resource_spans": spans}], "formats/otlp", "TracesData")
    SAMPLE.write_bytes(data)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        convert = ["convert", str(SAMPLE), "--table=operations", "-o", str(page)]
        subprocess.run([sys.executable, "-m", "prototab", *convert], check=True)
        browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={folder}"]
        view = ["--hide-scrollbars", "--window-size=1000,1030", "--virtual-time-budget=5000"]
        subprocess.run([*browser, *view, f"--screenshot={PICTURE}", page.as_uri()], check=True)


if __name__ == "__main__":
    main()
