"""docs/profiler.md says what the tools do."""

import re

from profile_tables import TOOLS
from profiler.inputs import INPUTS, parse
from support.manual import examples, read_page

PAGE = "docs/profiler.md"


def test_the_example(tmp_path, monkeypatch, capsys):
    message = parse("kernel_stats", 'reports { name: "gemm" total_duration_ns: 2500 }')
    (tmp_path / "host.kernel_stats.pb").write_bytes(message.SerializeToString())
    monkeypatch.chdir(tmp_path)
    (example,) = examples(PAGE, "python")
    exec(example, {})
    assert capsys.readouterr().out == "gemm 2.5\n"


def test_the_list_of_tools_and_tables():
    rows = re.findall(
        r"^\| `(\w+)` \| `\*.*?` \| (?:none.*|(.*)) \|$", read_page(PAGE), re.MULTILINE
    )
    listed = {tool: re.findall(r"`(\w+)`", tables) for tool, tables in rows}
    assert listed == {tool: list(TOOLS[tool].DESCRIPTIONS) for tool in INPUTS}
