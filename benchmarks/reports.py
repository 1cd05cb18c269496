"""How long large reports take to open: `python reports.py FOLDER ROUNDS`, with Playwright."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from timing import spread

TARGET_SECONDS = 3.0
_READY = """() => document.querySelector("tbody tr") && [...document.querySelectorAll("figure")]
    .every((figure) => figure.querySelector(".main-svg") || figure.querySelector("small").innerText)"""


def _seconds_to_open(browser: Browser, path: Path) -> float:
    page = browser.new_page(bypass_csp=True)  # Else the page would refuse the test above.
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_function(_READY)
    seconds = time.perf_counter() - start
    page.close()
    return seconds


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
            seconds = [_seconds_to_open(browser, page) for _ in range(rounds)]
            sizes = f"{source.stat().st_size / 1e6:.0f} MB to {page.stat().st_size / 1e6:.0f} MB"
            met = "met" if statistics.median(seconds) <= TARGET_SECONDS else "MISSED"
            print(f"  {work:<34} {sizes:<28} {spread(seconds, ' s'):<26} target 3 s, {met}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
