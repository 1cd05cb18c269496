"""Uses reports in Chromium: `python browser.py CHROMIUM MODULE.CHECK,CHECK PAGE...`."""

import csv
import importlib
import itertools
import sys
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from playwright.sync_api import expect, sync_playwright

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
DARK = {"color_scheme": "dark"}


def seen_on(*screens):
    """A check runs on a laptop in the light theme, unless this names its screens."""

    def mark(check):
        check.screens = screens
        return check

    return mark


def csv_rows(page, table):
    """The table as `convert` wrote it, into the folder of the page's name."""
    folder = Path(url2pathname(urlparse(page.url).path)).with_suffix("")
    with open(folder / f"{table}.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def section(page, name):
    return page.locator("section", has=page.get_by_role("heading", name=name, exact=True))


def cells(section, position):
    return section.locator(f"tbody td:nth-child({position})")


def plotted(figure, expression):
    """The value of a JavaScript expression of `plot`, for each panel."""
    drawn(figure)
    return figure.locator(".js-plotly-plot").evaluate_all(f"all => all.map(plot => {expression})")


def drawn(figure):
    marks = figure.locator(".bars .point path, .scatterlayer :is(.point, .js-line)")
    expect(marks.first).to_be_attached()
    return marks


def bar_lengths(figure):
    """By name, from the top: where each sideways bar ends, as Plotly has laid it out."""
    ((names, ends),) = plotted(
        figure, "[plot.layout.yaxis.ticktext, plot.calcdata.flat().map(bar => [bar.p, bar.s1])]"
    )
    return {
        (at, name): max(end for place, end in ends if place == at) for at, name in enumerate(names)
    }


def visit(browser, url, check, screen):
    page, requests, errors = browser.new_page(**screen), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(url)
    check(page)
    assert ({request.partition("#")[0] for request in requests}, errors) == ({url}, [])
    page.close()


def main(chromium, names, *pages):
    module, functions = names.split(".")
    checks = [getattr(importlib.import_module(module), name) for name in functions.split(",")]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for check, page in itertools.product(checks, pages):
            for screen in getattr(check, "screens", [LAPTOP]):
                visit(browser, Path(page).as_uri(), check, screen)


if __name__ == "__main__":
    main(*sys.argv[1:])
