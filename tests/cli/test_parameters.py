"""`--param` and `--merge` on both command lines, and `params=` in `prototab.read`."""

import json
import shutil

import pytest

import prototab as library
from support.projects import REPOSITORY, Project

MONDAY, TUESDAY = "samples/monday.day.txtpb", "samples/tuesday.day.txtpb"
SHOPS = "--tool=shops", "--param=least=0"


@pytest.fixture(scope="module")
def till(tmp_path_factory):
    root = shutil.copytree(REPOSITORY / "tests/projects/till", tmp_path_factory.mktemp("t") / "t")
    (root / "bad.txtpb").write_text("sales { cents: }")
    return Project(root).generate()


@pytest.fixture
def convert(till, tmp_path):
    def run(*arguments):
        result = till.run("convert", "-o", out := tmp_path / "rows.jsonl", *arguments)
        rows = out.read_text().splitlines() if out.exists() else []
        return result.status, [tuple(json.loads(row).values()) for row in rows], result.err

    return run


def test_values_are_read_by_their_types(convert):
    params = "top=1", "rate=0.5", "noted=yes", "items=tea", "items=cup, jug", "payment=None"
    status, rows, _ = convert(MONDAY, "--tool=sales", *(f"--param={each}" for each in params))
    assert (status, [(row[:2], row[3]) for row in rows]) == (0, [(("tea", 2.375), "loose")])


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--param=tpo=1"], 2, "no parameter 'tpo'; did you mean 'top'?"),
        (["--param=top=many"], 2, "top takes a whole number of 64 bits, not 'many'"),
        (["--param=payment=cheque"], 2, "one of CASH, CARD"),
        (["--param=top"], 2, "=VALUE"),
        (["--param=baseline=gone.pb"], 1, "gone.pb: No such file"),
        (["--param=baseline=bad.txtpb"], 1, "the parameter baseline: "),
        (["--param=baseline=bad.txtpb", "--tool=shops"], 2, "no parameter 'baseline'"),
        (["--tool=shops"], 2, "shops needs --param least=VALUE"),
    ],
)
def test_a_fault_is_told_once(convert, arguments, status, said):
    result = convert(MONDAY, TUESDAY, "--tool=sales", *arguments)
    assert result[:2] == (status, []) and result[2].count("error") == 1 and said in result[2]


def test_a_second_input_is_never_replaced(till, convert):
    before = (till.root / TUESDAY).read_bytes()
    assert convert(
        MONDAY, "--tool=sales", f"--param=baseline={TUESDAY}", "--format=csv", "-o", TUESDAY
    )[0]
    assert (till.root / TUESDAY).read_bytes() == before


@pytest.mark.parametrize("files", [(MONDAY, TUESDAY), ("samples",), ("samples", MONDAY)])
def test_merge(convert, files):
    assert convert(*files, *SHOPS, "--merge")[:2] == (
        0,
        [("kettle", 2450), ("mug", 1150), ("tea", 475)],
    )


def test_merge_with_no_spec_makes_each_file_a_record(convert):
    result = convert(MONDAY, TUESDAY, "--message=till.Day", "--table=day", "--merge")
    assert result[:2] == (0, [(0, "north"), (1, "south")])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("bad.txtpb", *SHOPS), "shops: bad.txtpb: "),
        (("gone.txtpb", *SHOPS), "gone.txtpb: error: No such file"),
        ((TUESDAY, "--tool=sales"), "list[till.Day]"),
    ],
)
def test_merge_gives_all_or_nothing(convert, arguments, said):
    status, rows, errors = convert(MONDAY, *arguments, "--merge")
    assert (status, rows) == (1, []) and said in errors


@pytest.mark.slow
def test_the_package_s_own_commands(till):
    def run(*arguments):
        return till.python("-m", till.package, *arguments).stdout

    params = "--param=top=1", f"--param=baseline={TUESDAY}"
    rows = run("convert", "samples", *params, "--table=changes", "--format=csv", "-j2")
    assert [row.rpartition(",")[2] for row in rows.split()] == ["cents", "", "", "50", "0"]
    assert "1,150" in run("compare", MONDAY, "samples", *SHOPS, "--merge").replace("1150", "1,150")
    assert "param top=500: How many sales to keep.\n  param rate=1.0\n" in run("list")


def test_read(till):
    def read(source, **params):
        return library.read(source, spec=till.root / "specs/sales.yaml", params=params)["sales"]

    assert [row.item for row in read(till.root / MONDAY, top=1).rows] == ["kettle"]
    assert [row.item for row in read(till.root / "samples", top=1).rows] == ["kettle", "mug"]
    with pytest.raises(library.ConversionError, match="no parameter 'tpo'; it has: top, rate"):
        read(till.root / MONDAY, tpo=1)
    required = library.read(
        till.root / "samples", schema=till.root, tool="shops", params={"least": 999}
    )
    assert [row.item for row in required["items"].rows] == ["kettle"]
    with pytest.raises(library.ConversionError, match="least has no default"):
        library.read(till.root / MONDAY, schema=till.root, tool="shops")
