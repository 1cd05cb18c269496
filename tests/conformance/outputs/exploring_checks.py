"""What `browser.py` checks of the ways to explore a report on the shop of `test_exploring.py`."""

import csv
import re
import statistics
from collections import Counter

from browser import DARK, LAPTOP, PHONE, bar_lengths, csv_rows, drawn, plotted, section, seen_on
from playwright.sync_api import expect

on_both = seen_on(LAPTOP, PHONE | DARK)


def column(table, id_, part="tbody"):
    position = table.locator(f'th[data-id="{id_}"]').evaluate("header => header.cellIndex + 1")
    return table.locator(f"{part} td:nth-child({position})")


def panel_of(table, label):
    table.get_by_role("button", name=f"Filter and spread of {label}", exact=True).click()
    return table.page.get_by_role("dialog")


def narrow(table, label, *values, **typed):
    panel = panel_of(table, label)
    for value in values:
        panel.get_by_role("checkbox", name=re.compile(rf"^{value} ?[\d,]+$")).check()
    for name, text in typed.items():
        panel.get_by_role("textbox", name=name).press_sequentially(text)
    panel.get_by_role("button", name="Done").click()
    expect(table.locator(".chip", has_text=f"{label}:")).to_be_visible()


def exact(cell):
    return float(cell.get_attribute("title"))


def numbers(rows, id_):
    return [float(row[id_]) for row in rows if row[id_]]


@on_both
def totals(page):
    orders, rows = section(page, "orders"), csv_rows(page, "orders")
    narrow(orders, "zip", Equals="5")
    kept = [row for row in rows if row["zip"] == "5"]
    expect(column(orders, "region", "tfoot")).to_have_text(f"Total of {len(kept)} rows")
    cents, share = sum(numbers(kept, "cents")), column(orders, "cents", "tfoot").locator("small")
    assert exact(column(orders, "cents", "tfoot")) == cents
    expect(share).to_have_text(f"sum, {100 * cents / sum(numbers(rows, 'cents')):.3g}% of all")
    mean = statistics.mean(numbers(kept, "packing_ms"))
    assert abs(exact(column(orders, "packing_ms", "tfoot")) - mean) < 1e-9
    assert exact(column(orders, "largest", "tfoot")) == max(numbers(kept, "cents"))
    expect(column(orders, "zip", "tfoot")).to_have_text("")


@on_both
def spread(page):
    orders, rows = section(page, "orders"), csv_rows(page, "orders")
    panel, cents = panel_of(orders, "cents"), numbers(rows, "cents")
    facts = [len(rows), 0, len(set(cents)), min(cents), statistics.median(cents), max(cents)]
    expect(panel.locator("dd")).to_have_text([f"{fact:g}" for fact in facts])
    expect(panel).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    nulls = sum(not row["packing_ms"] for row in rows)
    expect(panel_of(orders, "packing_ms").locator("dd").nth(1)).to_have_text(str(nulls))
    panel.get_by_role("textbox", name="From").fill("3 bytes")
    expect(panel.get_by_role("textbox", name="From")).to_have_attribute("aria-invalid", "true")
    page.keyboard.press("Escape")
    commonest = Counter(row["channel"] for row in rows).most_common()
    expect(panel_of(orders, "channel").locator(".values label")).to_have_text(
        [f"{name}{size}" for name, size in commonest]
    )


@on_both
def paging(page):
    orders = section(page, "orders")
    number = orders.get_by_role("spinbutton", name="Go to page")
    orders.get_by_role("button", name="Last page").click()
    expect(column(orders, "id")).to_have_text([f"o{n}" for n in range(125, 130)])
    for typed, shown in ("3", "51.75"), ("99", "126.130"):
        number.fill(typed)
        number.press("Enter")
        expect(orders.locator("output")).to_have_text(re.compile(f"Rows {shown} of 130"))
    expect(number).to_have_value("6")
    orders.get_by_role("button", name="First page").click()

    expect(orders.locator('th[data-id="gift_note"]')).to_have_count(0)
    orders.get_by_role("button", name="Show 1 empty column").click()
    expect(orders.locator('th[data-id="gift_note"]')).to_have_count(1)
    orders.get_by_role("button", name="children").click()
    expect(column(orders, "id")).to_have_text(["o1", "o2"])
    orders.get_by_role("button", name="parent").first.click()
    expect(column(orders, "id")).to_have_text(["o0"])


def _bars_are_whole(page):
    rows, figures = csv_rows(page, "orders"), section(page, "orders").locator("figure")
    regions = {row["region"]: [r for r in rows if r["region"] == row["region"]] for row in rows}
    sums = Counter({name.lstrip("'"): sum(numbers(own, "cents")) for name, own in regions.items()})
    found = [(name, length) for (_, name), length in bar_lengths(figures.nth(0)).items()]
    assert found == sums.most_common(3)
    # Zip codes have no total, so no bar is longer than one of them.
    assert list(bar_lengths(figures.nth(1)).values()) == [94_110] * 3
    means = [statistics.mean(numbers(own, "packing_ms")) / 1000 for own in regions.values()]
    lengths = bar_lengths(figures.nth(2)).values()
    assert [round(s, 9) for s in lengths] == [round(s, 9) for s in sorted(means)[:-4:-1]]
    titles = figures.nth(2).locator(".xtitle, .ytitle")
    expect(titles).to_have_text(["packing (s)", "region"])


@on_both
def whole_bars(page):
    _bars_are_whole(page)


@on_both
def cut_for_room(page):
    _bars_are_whole(page)
    orders = section(page, "orders")
    expect(page.locator(".notes")).to_contain_text("leaves out 260 of orders")
    expect(page.locator("nav")).to_contain_text("300 rows, 40 on this page")
    expect(column(orders, "region", "tfoot")).to_have_text("Total of 40 rows on this page")
    orders.get_by_role("searchbox").fill("no such order")
    expect(orders.locator(".missed")).to_have_text(
        "No row on this page matches, but one may among the 260 rows left out for room."
    )


@on_both
def filters(page):
    orders = section(page, "orders")
    narrow(orders, "source", "day2", "day7")
    narrow(orders, "packing_ms", From="500", To="3.5 s")
    narrow(orders, "at", From="2024-03-02", To="2024-03-06")
    narrow(orders, "region", Contains="A")
    kept = [
        row
        for row in csv_rows(page, "orders")
        if row["source"].endswith(("day2.ledger", "day7.ledger"))
        and 500 <= float(row["packing_ms"] or 0) <= 3500
        and "2024-03-02" <= row["at"] < "2024-03-07"
        and "a" in row["region"]
    ]
    expect(orders.locator("output")).to_contain_text(f"of {len(kept)} (600 in all)")
    expect(orders.locator("figure").nth(2).locator(".legendtext")).to_have_text(["day2", "day7"])
    by_run = [
        sum(numbers([r for r in kept if day in r["source"]], "cents")) for day in ("day2.", "day7.")
    ]
    assert list(map(exact, column(orders, "cents", "tfoot").all())) == [*by_run, sum(by_run)]
    with page.expect_download() as saving:
        orders.get_by_role("button", name="Save CSV").click()
    with open(saving.value.path(), newline="", encoding="utf-8") as file:
        assert list(csv.DictReader(file)) == kept
    orders.get_by_role("button", name="Clear all").click()
    expect(orders.locator("output")).to_contain_text("of 600")


@on_both
def links(page):
    expect(page.locator("header")).to_contain_text(re.compile(r"day0.*day1.*shop\.Ledger", re.S))
    lines = csv_rows(page, "lines")
    expect(page.locator("nav li li li")).to_contain_text(
        f"lines{len(lines)} rowsEach shop.Line. What was bought."
    )
    expect(page.locator("nav summary")).to_have_text("1 empty table")
    expect(section(page, "returns")).to_have_count(0)

    orders, children = section(page, "orders"), section(page, "lines")
    orders.get_by_role("button", name="Next page").click()
    row = orders.locator("tbody tr", has_text="day1").filter(has=page.get_by_text("o3", exact=True))
    row.get_by_role("button", name="lines 3").click()
    own = [line for line in lines if "day1." in line["source"] and line["orders_index"] == "3"]
    expect(column(children, "sku")).to_have_text([line["sku"] for line in own])
    expect(children.locator("tbody")).to_be_in_viewport()
    children.get_by_role("button", name="↑ orders").first.click()
    expect(column(orders, "id")).to_have_text(["o3"])
    expect(column(orders, "source")).to_have_text(["day1"])
    orders.get_by_role("button", name="Back to lines").click()
    expect(orders.locator("output")).to_contain_text("50 of 80")
    expect(children.locator("tbody")).to_be_in_viewport()
    page.go_back()
    expect(row.get_by_role("button", name="lines 3")).to_be_focused()
    expect(row).to_be_in_viewport()
    expect(children.locator("output")).to_contain_text(f"of {len(lines)}")


@seen_on({"viewport": {"width": 600, "height": 720}}, PHONE | DARK)
def focus(page):
    orders = section(page, "orders")
    assert orders.locator(".scroll").evaluate("box => box.scrollWidth > box.clientWidth + 200")
    orders.locator("th button").first.focus()
    is_uncovered = """() => {
        const focused = document.activeElement, { left, right, top } = focused.getBoundingClientRect();
        return [left + 2, right - 2].every((x) => document.elementFromPoint(x, top + 8) === focused);
    }"""
    steps = orders.locator("th button").count()
    for key in ["Tab"] * steps + ["Shift+Tab"] * steps:
        page.keyboard.press(key)
        assert page.evaluate(is_uncovered), page.evaluate("document.activeElement.outerHTML")


def _luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
    return sum(weight * p for weight, p in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@seen_on(LAPTOP, LAPTOP | DARK, PHONE, PHONE | DARK)
def legible(page):
    """Nothing is wider than the screen, and text has the contrast that WCAG asks for."""
    orders = section(page, "orders")
    drawn(orders.locator("figure").first)
    narrow(orders, "channel", "web", "till")
    panel_of(orders, "cents")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    pairs = page.evaluate("""() => {
        const behind = (own) => getComputedStyle(own).backgroundColor.startsWith("rgba")
            ? behind(own.parentNode) : getComputedStyle(own).backgroundColor;
        return [...document.querySelectorAll("body :not(svg *, script, :empty)")]
            .map((own) => [getComputedStyle(own).color, behind(own)].join("|"));
    }""")
    for pair in set(pairs):
        darker, lighter = sorted(map(_luminance, pair.split("|")))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


@on_both
def comparison(page):
    verdict = page.locator(".verdict.error")
    expect(verdict).to_contain_text(re.compile("The gate failed.*packing_ms of costs grew"))
    expect(verdict).to_be_in_viewport()
    changes = numbers(csv_rows(page, "changes")[1:], "change")
    (traces,) = plotted(page.locator("figure"), "plot.data.map(t => [t.name, t.marker.color, t.x])")
    (slower, red, rises), (faster, green, falls) = traces
    assert (slower, faster) == ("Slower", "Faster") and red != green
    assert rises == [ms / 1000 for ms in changes if ms > 0]
    assert falls == [ms / 1000 for ms in changes if ms < 0]
    expect(page.locator("figure .xtitle")).to_have_text("Change (s)")
