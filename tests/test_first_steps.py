"""The README and docs/getting-started.md, followed as they are written."""

import re
import shlex
import shutil

import pytest

from support.manual import blocks, examples, run_shell
from support.projects import REPOSITORY, Project, prototab

pytestmark = pytest.mark.slow


def test_the_readme_spec_gives_its_table(tmp_path):
    prototab("init", tmp_path)
    (spec,), (table,) = examples("README.md", "yaml"), examples("README.md", "text")
    project = Project(tmp_path, {"specs/regions.yaml": spec}, "shop_tables").generate()
    arguments = ["convert", "samples/example.ledger.pb", "--tool=regions", "--format=text"]
    assert project.python("-m", "shop_tables", *arguments).stdout.endswith(table)


def test_the_readme_s_one_command(tmp_path):
    prototab("init", tmp_path / "shop")
    shutil.copy(tmp_path / "shop" / "protos" / "shop" / "ledger.proto", tmp_path)
    shutil.copy(tmp_path / "shop" / "samples" / "example.ledger.pb", tmp_path / "ledger.pb")
    (script,) = [text for text in examples("README.md", "sh") if "--schema" in text]
    assert '"orders_index"' in run_shell(script, tmp_path)
    assert (tmp_path / "tables" / "lines.parquet").exists()


def test_the_next_steps_install_the_package_before_they_run_it(tmp_path):
    for result in prototab("init", tmp_path / "a"), prototab("-C", tmp_path / "a", "spec", "Order"):
        install, convert = result.out.splitlines()[-2:]
        assert install.startswith("  pip install -e generated")
        assert convert.startswith("  a-tables convert ")


def as_shell(language, text):
    if language == "python":
        return f"python -c {shlex.quote(text)}\n"
    if language != "diff":
        return text if language == "sh" else ""
    edits = re.findall(r"--- (.*)\n (.*)\n\+(.*)\n", text)
    edit = "import sys; p, a, b = sys.argv[1:]; t = open(p).read(); open(p, 'w').write(t.replace(a, a + chr(10) + b))"
    return "".join(shlex.join(["python", "-c", edit, *change]) + "\n" for change in edits)


def test_getting_started(tmp_path):
    script = "".join(as_shell(*block) for block in blocks("docs/getting-started.md"))
    assert examples("docs/getting-started.md", "text")[-1] in run_shell(script, tmp_path)


def test_links_lead_somewhere():
    for page in [REPOSITORY / "README.md", *REPOSITORY.glob("[de]*/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [
                    re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
                ]
                assert anchor in anchors, f"{page.name} links to {file}#{anchor}"
