"""The generated API, on two projects that have nothing to do with profilers."""

import csv
import io
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import gviz_api
import pytest
from hypothesis import given

from support.messages import messages
from support.outputs import strict_json

STATION = """
name: "Ben Nevis" serial: 7 active: false tags: ["wet", "=peak"] visits {seconds: 1706702400}
offsets {key: "<T>" value: 0.5} sensors {key: 1 value {model: "<T>"}}
readings {sensor: 1 at {seconds: 60 nanos: 5000000} span {seconds: 2} celsius {value: 4} rain_mm: 1}
readings {sensor: 1 at {seconds: 120} sky: RAIN}
readings {sensor: 2 celsius {value: -4} sky: CLOUDY}
parts {[type.googleapis.com/weather.Sensor] {model: "b, \\"new\\"" drift: -3}}
parts {[type.googleapis.com/weather.Sensor] {model: "-a"}}
"""


@pytest.fixture(scope="module")
def weather(sample):
    return sample("weather", package="weather_tables").generate()


@pytest.fixture(scope="module")
def library(sample):
    return sample("library").generate()


@pytest.fixture(scope="module")
def climate(weather):
    return weather.load("tools.climate")


@pytest.fixture(scope="module")
def station(weather):
    from google.protobuf import text_format

    empty = weather.load("protos.weather.station_pb2").Station()
    return text_format.Parse(STATION, empty, descriptor_pool=weather.load("protos").POOL)


def one_line_each(items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


@pytest.mark.parametrize("module", ["climate", "network", "daily_report"])
def test_source(weather, golden, module):
    source = weather.output / "weather_tables" / "tools" / f"{module}.py"
    golden(f"compiler/{module}.py.txt", source.read_text())


def test_json_and_csv(climate, station, golden):
    golden("compiler/climate.jsonl", one_line_each(strict_json(climate.to_json(station))))
    sheets = [climate.to_csv(station, name) for name in climate.tables(station)]
    golden("compiler/climate.csv", "\r\n".join(sheets))


def test_a_table_and_a_column_for_each_item(weather, station):
    twin = type(station)(name="A", serial=7, active=True, tags=["wet"], visits=[{"seconds": 1}])
    tables = weather.load("tools.network").tables([station, twin, twin])
    assert list(tables) == ["visits:A", "visits:A (2)", "tagged"]
    tagged = tables["tagged"]
    assert tagged.rows == [("=peak", (True, False, False)), ("wet", (True, True, True))]
    assert [column[0] for column in tagged.description] == ["tag", "s7", "s7 (2)", "s7 (3)"]
    assert tagged.to_csv().splitlines()[:2] == ["tag,Ben Nevis,A,A", "'=peak,true,false,false"]


def test_trace(weather, station, golden):
    trace = strict_json(weather.load("tools.network").to_trace([station]))
    golden("compiler/network.jsonl", one_line_each([*trace.pop("traceEvents"), trace]))


def test_rows(climate, station):
    tables = climate.tables(station.SerializeToString())
    assert list(tables) == ["readings", "skies", "fitted"]
    first, second = tables["readings"].rows
    assert (first.celsius, first.anomaly, first.fall, first.altitude) == (4.0, 4.5, "rain_mm", None)
    assert (second.span, second.anomaly, second.sky) == (None, None, "RAIN")
    assert tables["readings"].properties == {"name": "Ben Nevis", "mean": 0.0}
    assert tables["skies"].rows == [("CLEAR", 1, 39.2), ("CLOUDY", 1, 24.8), ("RAIN", 1, None)]
    assert tables["fitted"].rows[0]._asdict() == {"part": "-a", "drift": 0}
    assert pickle.loads(pickle.dumps(tables))["skies"].rows == tables["skies"].rows


def test_raw_csv_has_no_formula_guard(climate, station):
    assert climate.to_csv(station, "fitted", raw=True).splitlines()[1] == "-a,0"


def test_asking_for_a_table_that_is_not_there(weather, climate, station):
    with pytest.raises(weather.load().ConversionError, match="climate: no table 'spare'.*skies"):
        climate.to_csv(station, "spare")
    with pytest.raises(KeyError, match="readings, skies, fitted"):
        climate.tables(station)["spare"]


def test_bad_bytes_name_the_tool_and_the_cause(weather, climate, station):
    error = weather.load().ConversionError
    assert issubclass(error, ValueError)
    with pytest.raises(error, match="climate: the input is truncated"):
        climate.to_json(b"\x0a\x05\x00")
    corrupt = type(station)(mast={"type_url": "x/weather.Mast", "value": b"\xff"})
    with pytest.raises(error, match="climate: an Any holds a corrupt weather.Mast"):
        climate.to_json(corrupt)
    with pytest.raises(error, match="corrupt weather.Sensor"):
        climate.tables(type(station)(parts=[{"type_url": "x/weather.Sensor", "value": b"\xff"}]))


def test_tools_by_current_and_former_names(weather, climate):
    package = weather.load()
    assert list(package.TOOLS) == ["climate", "network"]
    assert package.TOOLS["climate"] is package.tool("climate") is climate
    assert climate.DESCRIPTIONS["fitted"] == [
        ("part", "string", "Part"),
        ("drift", "number", "drift"),
    ]
    with pytest.warns(DeprecationWarning, match="'daily-report' is now called 'climate'") as caught:
        assert package.tool("daily-report") is climate
    with pytest.warns(DeprecationWarning, match="weather_report") as imported:
        from weather_tables.tools import weather_report
    assert caught[0].filename == imported[0].filename == __file__
    assert weather_report.to_json is climate.to_json
    with pytest.raises(KeyError, match="it has: climate, network"):
        package.tool("clime")


@pytest.mark.slow
def test_all_outputs_agree_on_random_messages(weather, climate, station):
    network = weather.load("tools.network")

    @given(messages(type(station)))
    def agree(message):
        try:
            listed = strict_json(climate.to_json(message))
        except weather.load().ConversionError as error:
            assert "corrupt" in str(error)
            return
        tables = climate.tables(message)
        assert [table for table in listed if table] == [
            strict_json(t.to_json()) for t in tables.values()
        ]
        for name, table in [*tables.items(), *network.tables([message]).items()]:
            theirs = gviz_api.DataTable(table.description, table.gviz_rows, table.properties)
            ours = table.to_json().replace('{"v":null}', "null")
            assert strict_json(ours)["rows"] == json.loads(theirs.ToJSon())["rows"]
            sheet = table.to_csv(raw=True)
            if "\0" not in sheet or sys.version_info >= (3, 11):
                parsed = list(csv.reader(io.StringIO(sheet, newline="")))
                assert [len(row) for row in parsed] == [len(table.description)] * (
                    len(table.rows) + 1
                )
            if name in tables:
                climate.write_csv(message, file := io.BytesIO(), name, raw=True)
                assert file.getvalue().decode() == sheet
        climate.write_json(message, file := io.BytesIO())
        assert strict_json(file.getvalue()) == listed
        assert "traceEvents" in strict_json(network.to_trace([message]))

    agree()


def test_threads_do_not_mix_rows(climate, station):
    def many(n):
        readings = [{"sensor": 1, "celsius": {"value": n}}] * 700
        return type(station)(sensors={1: {}}, readings=readings).SerializeToString()

    inputs = [many(n) for n in range(8)]
    expected = [climate.to_json(data) for data in inputs]
    assert len(strict_json(expected[0])[0]["rows"]) == 700
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(climate.to_json, inputs)) == expected
    finally:
        sys.setswitchinterval(interval)


def test_proto2_with_invalid_text(library):
    book = b"\x0b\x12\x02A\xff\x22\x01\xfe\x22\x01b\x0c"
    copies = b"\x2a\x06\x0a\x02A\xff\x10\x05"
    books = library.load("tools.books")
    assert books.tables(book + copies)["books"].rows == [(r"A\xff", 100, True, r"\xfe & b", 5)]
    assert list(strict_json(books.to_json(b""))) == ["cols", "rows"]


def test_a_message_that_holds_the_input(library):
    room = library.load("protos.catalogue_pb2").Room(shelf={"book": [{"title": "Emma"}]})
    assert library.load("tools.books").tables(room)["books"].rows[0].title == "Emma"


def test_helpers(library):
    loans = library.load("tools.loans")
    assert loans.tables(b"Emma: 20\n: 3\n")["loans"].rows == [("Emma", 20, 2.0), ("", 23, None)]
    with pytest.raises(library.load().ConversionError, match="loans: no days in 'Emma: soon'"):
        loans.to_json(b"Emma: soon")


@pytest.mark.slow
def test_strict_mypy_passes(weather, library):
    for project in (weather, library):
        result = project.mypy()
        assert result.returncode == 0, result.stdout


def test_misuse_is_a_mypy_error(weather):
    program = """\
        import weather_tables
        from weather_tables.tools import climate

        tool: weather_tables.Tool = climate
        row = climate.tables(b"")["skies"].rows[0]
        total: int = row.count + 1
        row.warmets
        row.warmest + 1
        """
    weather.write({"program.py": program})
    errors = [line for line in weather.mypy("program.py").stdout.splitlines() if "error:" in line]
    assert [line.split(":")[1] for line in errors] == ["7", "8"]
