"""What `browser.py` checks of the known formats' reports."""

from browser import bar_lengths, cells, plotted


def loss_curves(page):
    figure = page.locator("figure").first
    runs = plotted(figure, "plot.data.map(line => [line.name, line.x.length])")
    assert runs == [[["tf2", 50]], [["torch_style", 200]]], runs
    assert figure.locator("h3").all_text_contents() == ["loss", "train/loss"]


def slowest_spans(page):
    slowest = page.locator("section").first
    assert cells(slowest, 1).first.text_content() == "frontend"
    assert cells(slowest, 3).first.text_content() == "24.5 ms"


def errors_by_service(page):
    assert list(bar_lengths(page.locator("figure").first).values()) == [104, 103, 99]


def hottest_functions(page):
    assert list(bar_lengths(page.locator("figure").first).items())[0] == ((0, "hash"), 30)
