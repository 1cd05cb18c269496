"""The manual leaves out no public name, option or page, and its links lead somewhere."""

import inspect
import re

import pytest
import tomllib
from google.protobuf.source_context_pb2 import SourceContext

import profile_tables
import prototab
from profile_tables.tools import overview_page
from support.manual import read_page
from support.projects import REPOSITORY
from support.projects import prototab as run_prototab

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("[de]*/*.md")]
API = read_page("docs/python.md")
# A table's class has more for the support code, below a comment that says so.
FOR_THE_SUPPORT_CODE = {
    *("columns", "files", "hex_fields", "left_out", "of_properties", "origin", "sorted_by"),
    "time_unit",
}


def section(heading):
    """Its own text, on one line."""
    return " ".join(re.split(r"\n#+ ", API.split(f"# {heading}\n")[1])[0].split())


def call_of(name, function, without=()):
    """As the page writes it: with defaults, and no annotations."""
    arguments = inspect.signature(function).parameters.values()
    kept = [a.replace(annotation=a.empty) for a in arguments if a.name not in {"self", *without}]
    return name + str(inspect.Signature(kept)).replace("'", '"')


def assert_listed(text, name, value, without=()):
    shown = call_of(name, value, without) if inspect.isroutine(value) else name
    assert f"`{shown}`" in text


@pytest.mark.parametrize("name", prototab.__all__)
def test_each_name_of_prototab(name):
    value = getattr(prototab, name)
    if inspect.isclass(value) and issubclass(value, Exception):
        assert f"| `{name}` |" in section("Errors")
    elif name in ("Table", "Tables"):
        assert f"`{name}`" in section("Tables")
    else:
        assert f"```text {call_of(name, value)} ```" in section(name)
        rows = section(name).partition("| argument |")[2].partition("| on a ")[0]
        listed = re.findall(r"\w+", " ".join(re.findall(r"\| \| (`.*?`) \|", rows)))
        assert listed == list(inspect.signature(value).parameters)


def test_each_name_of_a_decoder():
    pytest.importorskip("pyarrow")
    decoder = prototab.Decoder(SourceContext)
    assert f"`{call_of('decoder', decoder.__call__)}`" in section("Decoder")
    for name in dir(decoder):
        assert name.startswith("_") or f"| `{name}` |" in section("Decoder")


@pytest.mark.parametrize("table", [prototab.Table, profile_tables.Table])
def test_each_name_of_a_table(table):
    public, _ = inspect.getsource(table).split("# The rest is for the support code.")
    names = set(re.findall(r"^    (?:def )?([a-z]\w*)[(:]", public, re.MULTILINE))
    assert {"rows", "name", "to_arrow"} < names
    for name in names - FOR_THE_SUPPORT_CODE:
        assert_listed(section("Tables"), name, getattr(table, name))


def test_each_name_of_a_package():
    for name in profile_tables.__all__:
        assert_listed(section("A generated package"), name, getattr(profile_tables, name))


def test_each_name_of_a_tool():
    text, shared = section("A tool's module"), ("framing", "skip_bad")
    assert "arguments `framing` and `skip_bad`" in text
    for name in overview_page.__all__:
        if not name.endswith("Row"):
            assert_listed(text, name, getattr(overview_page, name), without=shared)


@pytest.mark.parametrize(
    ("command", "pages"),
    [
        ("convert", "convert"),
        ("compare", "compare convert"),
        ("inspect", "inspect"),
        ("encode", "columns"),
        ("spec", "shapes"),
        ("test", "specs"),
        ("init", "configuration"),
        ("generate", "configuration"),
        ("diff", "versions"),
        ("release", "versions"),
    ],
)
def test_each_option(command, pages):
    usage = run_prototab(command, "--help").out.partition("\n\n")[0]
    text = "".join(read_page(f"docs/{page}.md") for page in pages.split())
    options = set(re.findall(r"--[\w-]+", usage))
    assert options and not options - set(re.findall(r"--[\w-]+", text))


@pytest.mark.parametrize("settings", ["pyproject.toml", "generated/pyproject.toml"])
def test_each_extra(settings):
    listed = re.findall(r"^\| (`.*?`) \|", read_page("docs/install.md"), re.MULTILINE)
    extras = tomllib.loads(read_page(settings))["project"]["optional-dependencies"]
    assert not set(extras) - set(re.findall(r"\w+", " ".join(listed)))


def test_the_index_has_each_page():
    index = read_page("README.md").partition("## The manual")[2]
    pages = [page.name for page in REPOSITORY.glob("docs/*.md")]
    assert sorted(re.findall(r"\(docs/(.*?)\)", index)) == sorted(pages)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_lead_somewhere(page):
    link = r'(?:\]\(|src=")(?!http)([^)"#\s]*)#?([^)"\s]*)[)"]'
    for file, anchor in re.findall(link, page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in anchors, f"{file}#{anchor}"
