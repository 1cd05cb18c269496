"""How long large reports take to open: `python reports.py FOLDER ROUNDS`, with Playwright."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from timing import spread

_READY = """() => document.querySelector("tbody tr") && [...document.querySelectorAll("figure")]
    .every((figure) => figure.querySelector(".main-svg") || figure.querySelector("small").innerText)"""


def _seconds_to_open(browser: Browser, path: Path) -> tuple[float, float]:
    """On the clock, and of the page's CPU time."""
    page = browser.new_page(bypass_csp=True)  # Else the page would refuse the test above.
    meter = page.context.new_cdp_session(page)
    meter.send("Performance.enable")
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_function(_READY)
    seconds = time.perf_counter() - start
    metrics = meter.send("Performance.getMetrics")["metrics"]
    page.close()
    return seconds, next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def main(folder: Path, rounds: int) -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit("reports: Chromium is not installed")
    works = {
        "100,000 ops": ("framework_op_stats", "--table=without_idle"),
        "two tables of 100,000 ops": ("framework_op_stats",),
        "an XSpace, cut to the budget": ("xplane",),
    }
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for work, (tool, *options) in works.items():
            source, page = folder / f"{tool}.for_report", folder / "report.html"
            command = ["-m", "profile_tables", "convert", source, "--tool", tool, "-o", page]
            subprocess.run([sys.executable, *command, *options], check=True, capture_output=True)
            seconds, cpu = zip(
                *(_seconds_to_open(browser, page) for _ in range(rounds)), strict=True
            )
            sizes = f"{source.stat().st_size / 1e6:.0f} MB to {page.stat().st_size / 1e6:.0f} MB"
            times = f"{spread(seconds, ' s')}, CPU {statistics.median(cpu):.2f} s"
            print(f"  {work:<34} {sizes:<18} {times}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
