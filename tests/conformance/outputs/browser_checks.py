"""Uses reports in Chromium: `python browser_checks.py CHROMIUM CHECK PAGE...`."""

import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

HOSTILE = "</script><img src=x>"
LINK = '<a href="x">%{y}</a>'


def cells(section, position):
    return section.locator(f"tbody td:nth-child({position})")


def drawn(figure):
    marks = figure.locator(".bars .point path, .scatterlayer :is(.point, .js-line)")
    expect(marks.first).to_be_attached()
    return marks


def has_charts(page):
    figures = page.locator("figure").all()
    assert figures, page.url
    for figure in figures:
        drawn(figure)
        # A row with nothing to draw, such as a log's record of a step, starts no series.
        assert "(none)" not in figure.locator(".legendtext").all_text_contents()


def small_table(page):
    items = page.locator("section").first
    bar, stacked, line, scatter = items.locator("figure").all()
    expect(drawn(bar)).to_have_count(5)
    expect(drawn(stacked)).to_have_count(10)
    drawn(line)
    expect(drawn(scatter)).to_have_count(5)
    axes = "plot => [plot._fullLayout.xaxis.type, plot._fullLayout.yaxis.type]"
    assert scatter.locator(".js-plotly-plot").evaluate(axes) == ["log", "log"]

    for text in HOSTILE, LINK:
        assert text in cells(items, 1).all_text_contents()
        assert text in bar.locator(".ytick").all_text_contents()
        assert text in scatter.locator(".legendtext").all_text_contents()
    expect(items.locator("dd").first).to_have_text(HOSTILE)
    drawn(bar).last.hover(force=True)
    expect(bar.locator(".hovertext")).to_contain_text(LINK)
    expect(page.locator("img, main a")).to_have_count(0)

    items.get_by_role("button", name="Units in stock").click()
    expect(cells(items, 2)).to_have_text(["120", "60", "50", "45", "3"])
    items.get_by_role("button", name="Units in stock").click()
    expect(cells(items, 2)).to_have_text(["3", "45", "50", "60", "120"])
    items.get_by_role("button", name="serial").click()
    expect(cells(items, 4)).to_have_text([str(2**64 - 1), str(2**64 - 2), "9", "8", "7"])
    items.get_by_role("button", name="seen").click()
    expect(cells(items, 5)).to_have_text(["2023-11-14 22:13:20", "2023-11-14 23:13:20", "", "", ""])

    items.get_by_role("searchbox").fill("part ÉCROU")
    expect(cells(items, 1)).to_have_text(["écrou 螺母"])
    expect(drawn(bar)).to_have_count(1)
    items.get_by_role("searchbox").fill("nothing")
    expect(items.locator("output")).to_have_text("No rows (5 in all)")


def many_files(page):
    bar = page.locator("figure").first
    expect(drawn(bar)).to_have_count(3)
    bar.get_by_role("combobox").select_option(index=1)
    expect(drawn(bar)).to_have_count(1)


def large_table(page):
    has_charts(page)
    items = page.locator("section").first
    expect(items.locator("output")).to_have_text("Rows 1–25 of 100,000")
    line = items.locator("figure").nth(2)
    expect(line.locator("small")).to_contain_text("of 100,000 rows are drawn")
    peak = line.locator(".js-plotly-plot").evaluate("plot => Math.max(...plot.data[0].y)")
    assert peak == 1_000_000
    items.get_by_role("button", name="Name").click()
    items.get_by_role("button", name="Name").click()
    expect(cells(items, 1).first).to_have_text("item 99999")
    items.get_by_role("button", name="Next").click()
    expect(cells(items, 1).first).to_have_text("item 99974")
    items.get_by_role("searchbox").fill("1000000")
    expect(cells(items, 1)).to_have_text(["item 54321"])


def without_charts(page):
    expect(page.locator(".note").first).to_contain_text("pip install plotly")
    expect(page.locator("figure")).to_have_count(0)
    expect(cells(page.locator("section").first, 1)).to_have_count(3)


def visit(browser, url, check):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(url)
    check(page)
    assert (requests, errors) == ([url], [])
    page.close()


def main(chromium, check, *pages):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for page in pages:
            visit(browser, Path(page).as_uri(), globals()[check])


if __name__ == "__main__":
    main(*sys.argv[1:])
