"""What `browser.py` checks of a report's cells and charts."""

import re
from collections import Counter

from browser import PHONE, bar_lengths, cells, csv_rows, drawn, plotted, section, seen_on
from playwright.sync_api import expect

HOSTILE = "</script><img src=x>"
LINK = '<a href="x">%{y}</a>'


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
    expect(page.locator("img, main a:not([href='#top'])")).to_have_count(0)

    items.get_by_role("button", name="Units in stock", exact=True).click()
    expect(cells(items, 2)).to_have_text(["120", "60", "50", "45", "3"])
    items.get_by_role("button", name="Units in stock", exact=True).click()
    expect(cells(items, 2)).to_have_text(["3", "45", "50", "60", "120"])
    items.get_by_role("button", name="serial", exact=True).click()
    expect(cells(items, 4)).to_have_text([str(2**64 - 1), str(2**64 - 2), "9", "8", "7"])
    items.get_by_role("button", name="seen", exact=True).click()
    expect(cells(items, 5)).to_have_text(["2023-11-14 22:13:20", "2023-11-14 23:13:20", "", "", ""])

    items.get_by_role("searchbox").fill("part ÉCROU")
    expect(cells(items, 1)).to_have_text(["écrou 螺母"])
    expect(drawn(bar)).to_have_count(1)
    items.get_by_role("searchbox").fill("nothing")
    expect(items.locator("output")).to_have_text("No rows (5 in all)")
    expect(bar.locator("small")).to_have_text(
        "The filter keeps 0 of 5 rows. Nothing is left to draw."
    )


def searching(page):
    items = page.locator("section").first
    for query, names in {
        "ecrou": ["écrou 螺母"],
        "0.6667": ["Größe 3"],
        "0.666666": ["Größe 3"],
        "32": ["Größe 3"],
        "5": [],  # Not 45, 12.5 or 0.25.
        str(2**64 - 1): ["bolt"],
        str(2**64 - 2): [],
        "infinity": ["endless"],
    }.items():
        items.get_by_role("searchbox").fill(query)
        expect(cells(items, 1)).to_have_text(names)
    expect(cells(items, 3)).to_have_text(["Infinity"])
    expect(items.locator("tfoot td")).to_have_count(0)


def going_back(page):
    items = page.locator("section").first
    items.get_by_role("searchbox").fill("part")
    expect(cells(items, 1)).to_have_count(2)
    items.get_by_role("button", name="Name", exact=True).click()
    items.get_by_role("button", name="Name", exact=True).click()
    page.get_by_role("link", name="volumes").click()
    page.goto("about:blank")
    page.go_back()
    expect(items.get_by_role("searchbox")).to_have_value("part")
    expect(items.locator("th").first).to_have_attribute("aria-sort", "descending")
    expect(cells(items, 1)).to_have_text(["écrou 螺母", "bolt"])
    expect(drawn(items.locator("figure").first)).to_have_count(2)


@seen_on(PHONE)
def on_a_phone(page):
    has_charts(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for figure in page.locator("figure").all():
        assert min(plotted(figure, "plot._fullLayout._size.w")) > 140
    items = page.locator("section").first
    name = cells(items, 1).last
    items.locator(".scroll").evaluate("box => box.scrollLeft = 10000")
    assert 0 <= name.bounding_box()["x"] < 30 > cells(items, 2).last.bounding_box()["x"]

    opener, closed = name.get_by_role("button"), name.bounding_box()["height"]
    opener.tap()
    expect(opener).to_have_attribute("aria-expanded", "true")
    assert name.bounding_box()["height"] > 2 * closed
    assert name.locator("span").evaluate("text => text.scrollWidth <= text.clientWidth")
    opener.focus()
    page.keyboard.press("Enter")
    assert name.bounding_box()["height"] == closed


def in_the_dark(page):
    figure = page.locator("figure").first
    for scheme, paper in ("light", "rgb(255, 255, 255)"), ("dark", "rgb(28, 34, 43)"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("section").first).to_have_css("background-color", paper)
        expect(figure.locator(".main-svg").first).to_have_css("background-color", paper)


def cut_by_limit(page):
    note = page.locator("figure small").first
    expect(note).to_contain_text(re.compile(r"--limit kept (2 of 3 rows|0 of 3 rows.*Nothing)"))


def many_files(page):
    bar, stacked, *_ = page.locator("figure").all()
    expect(drawn(bar)).to_have_count(4)
    expect(bar.locator(".legendtext")).to_have_text(["0", "1"])
    expect(stacked.locator("h3")).to_have_text(["0", "1"])
    expect(stacked.locator(".js-plotly-plot")).to_have_count(2)
    first, second = plotted(stacked, "plot._fullLayout.yaxis.range")
    assert first == second and first[1] >= 120
    expect(page.locator(".note.error")).to_contain_text(["2.stock.pb: "])


def large_table(page):
    has_charts(page)
    items = page.locator("section").first
    expect(items.locator("output")).to_have_text("Rows 1–25 of 100,000")
    line = items.locator("figure").nth(2)
    expect(line.locator("small")).to_contain_text("of 100,000 rows are drawn")
    peak = line.locator(".js-plotly-plot").evaluate("plot => Math.max(...plot.data[0].y)")
    assert peak == 1_000_000
    items.get_by_role("button", name="Name", exact=True).click()
    items.get_by_role("button", name="Name", exact=True).click()
    expect(cells(items, 1).first).to_have_text("item 99999")
    items.get_by_role("button", name="Next").click()
    expect(cells(items, 1).first).to_have_text("item 99974")
    items.get_by_role("searchbox").fill("1000000")
    expect(cells(items, 1)).to_have_text(["item 54321"])


def even_scatter(page):
    (sample,) = plotted(page.locator("figure").nth(3), "plot.data[0].y")
    tenths = Counter((count - 1) // 100 for count in sample)
    assert len(tenths) == 10 and all(340 < points < 460 for points in tenths.values()), tenths


def top_ops(page):
    """Rows of one name make one bar."""
    times = Counter()
    for row in csv_rows(page, "without_idle"):
        times[row["Operation"]] += float(row["Total self-time (us)"])
    (bars,) = plotted(page.locator("figure"), "plot.data[0].x")
    largest = [round(us) for _, us in times.most_common(20)]
    assert [round(seconds * 1e6) for seconds in bars] == largest
    note = f"The largest 20 of {len(times):,} bars are drawn."
    expect(page.locator("figure small")).to_have_text(note)


def roofline(page):
    (traces,) = plotted(
        page.locator("figure"), "Object.fromEntries(plot.data.map(t => [t.name, t]))"
    )
    assert list(traces) == ["HBM", "HBM roof", "VMEM read roof", "VMEM write roof"]
    ops, roof = traces["HBM"], traces["HBM roof"]
    assert len(ops["x"]) == 4 and not any("Program" in text for text in ops["hovertext"])
    assert roof["y"][1:] == [918_000] * 2
    slope = roof["y"][0] / roof["x"][0]
    assert round(slope * 1e9 / 2**30, 1) == 1525.5
    assert all(x < roof["x"][1] and y < slope * x for x, y in zip(ops["x"], ops["y"], strict=True))
    titles = plotted(page.locator("figure"), "[plot.layout.xaxis.title, plot.layout.yaxis.title]")
    assert [title["text"].split()[-1] for title in titles[0]] == ["(FLOP/Byte)", "(GFLOP/s)"]

    rows = [
        row
        for row in csv_rows(page, "ops")
        if (row["Step"], row["Include Infeed/Outfeed"]) == ("Total", "true")
        and row["Operation"] not in ("Program", "IDLE")
    ]
    left = [row for row in rows if not float(row["Normalized FLOP Rate (GFLOP/s)"])]
    part, whole = (sum(float(row["Total self time (us)"]) for row in own) for own in (left, rows))
    expect(page.locator("figure small")).to_have_text(
        f"Not drawn: {len(left)} of {len(rows)} rows, with {100 * part / whole:.3g}% of the"
        " Total self time. These ops do no arithmetic that the profiler counts."
    )
    expect(page.locator("tfoot td")).to_have_count(0)


def whole_ops(page):
    """An op's bar is its time on all planes and lines."""
    seconds = Counter()
    for row in csv_rows(page, "ops"):
        seconds[row["name"]] += int(row["self_ps"]) / 1e12
    lengths = bar_lengths(section(page, "ops").locator("figure"))
    assert [round(length, 6) for length in lengths.values()] == [
        round(length, 6) for _, length in seconds.most_common(20)
    ]


def advice(page):
    conclusion = page.locator(".conclusions p").first
    expect(conclusion).to_contain_text("HIGHLY input-bound")
    expect(conclusion).to_be_in_viewport()
    expect(page.get_by_text("HIGHLY input-bound")).to_have_count(1)
    text = page.locator("body").inner_text()
    assert "(https://www.tensorflow.org/" in text
    assert not re.search("</?a|remark_color|Section 3 for the breakdown of input time", text)
    tips = page.locator("section", has=page.get_by_role("heading", name="recommendations"))
    assert tips.locator(".text span").evaluate_all(
        "all => all.every(t => t.scrollWidth <= t.clientWidth)"
    )


def units(page):
    """The package's own rule, which the terminal follows, is on the path."""
    from profile_tables._runtime.app.units import with_unit

    values = [
        0,
        -3.21,
        *(digits * 10.0**power for digits in (1, 2.9417, 9.996) for power in range(-2, 13)),
    ]
    for unit in "ps", "ns", "us", "ms", "s", "bytes", "fraction", "percent":
        shown = page.evaluate(
            "([values, unit]) => values.map(v => display(v, unit))", [values, unit]
        )
        assert shown == [with_unit(value, unit) for value in values], unit


def without_charts(page):
    expect(page.locator(".notes .note").first).to_contain_text("pip install plotly")
    expect(page.locator("figure")).to_have_count(0)
    expect(cells(page.locator("section").first, 1)).to_have_count(3)
