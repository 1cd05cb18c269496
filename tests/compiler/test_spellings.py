"""Ways of writing a spec that an author may fairly expect to work."""

import json

import pytest

FILES = {
    "protos/zoo/pen.proto": """
        syntax = "proto3";
        package zoo;
        message Pen { map<int32, string> names = 1; None none = 2; repeated int32 sizes = 3; }
        message None { oneof in { int32 is = 1; } }
        """,
    "specs/empty.yaml": "---\n# Nothing yet.\n",
    "specs/shared.yaml": """
        layouts:
        functions:
          relative: {args: {pen: Pen}, value: len(pen.names)}
          rooted: {args: {none: .zoo.None}, value: none.is_}
          name_of:
            args: {names: "dict[int, str]", key: int}
            value: names.get(key, "?") + str(key in names)
        """,
    "specs/pens.yaml": r"""
        tool: pens
        input: zoo.Pen
        unset: default
        tables:
          pens:
            when: msg.sizes
            rows: for zoo in msg.sizes
            let:
              empty: default(zoo.None_).is_
            columns:
              relative: relative(msg)
              rooted: rooted(msg.none)
              oneof: has(msg.none.in_)
              known: name_of(msg.names, zoo)
              beyond: name_of(msg.names, zoo << 40)
              flag: {label: "\ud83d\ude00", value: true}
              blank: {value: null, type: number}
              dropped: {value: 1, when: false}
            properties:
              empty: empty
        """,
}


@pytest.fixture(scope="module")
def project(sample):
    return sample("weather", FILES, specs=False).generate()


def test_values(project):
    pen = project.load("protos.zoo.pen_pb2").Pen(names={1: "a"}, none={"is": 7}, sizes=[1])
    table = project.load("tools.pens").tables(pen)["pens"]
    assert table.rows == [(1, 7, True, "aTrue", "?False", True, None, None)]
    assert table.properties == {"empty": 0}
    assert json.loads(table.to_json())["cols"][5]["label"] == "\N{GRINNING FACE}"


def test_an_input_without_tables_gives_no_csv(project):
    pens = project.load("tools.pens")
    assert (pens.to_json(b""), pens.to_csv(b"")) == ("[]", "")
    with pytest.raises(project.load().ConversionError, match="no table 'pens' .* none"):
        pens.to_csv(b"", "pens")


def test_a_name_that_two_packages_have_must_be_written_in_full(sample):
    other = {
        "protos/farm.proto": 'syntax = "proto3"; package farm; message Pen {}',
        "specs/farm.yaml": "tool: farm\ninput: farm.Pen\ntables: {t: {columns: {a: 1}}}",
    }
    result = sample("weather", FILES | other, specs=False).run("generate")
    assert "`Pen` may be `farm.Pen` or `zoo.Pen`" in result.err


@pytest.mark.slow
def test_the_code_passes_strict_mypy(project):
    result = project.mypy()
    assert result.returncode == 0, result.stdout
