"""The setting `imports`, and staying up to date with what imports are read from."""

import json
import os

import pytest
import tomllib

from support.trees import proto, write_files
from support.versions import protoc

pytestmark = pytest.mark.slow

FEED = proto("message Feed { repeated Trip trips = 1; }", "bus", "proto2") + (
    "message Trip { optional int32 id = 1; extensions 100 to 199; }"
)
CITY = proto(
    'import "bus-feed.proto"; extend bus.Trip { optional string track = 100; }', "city", "proto2"
)
SPEC = "tool: trips\ninput: %s\ntables: {all: {rows: for x in msg.%s, columns: {v: x.%s}}}\n"
TRIPS = {"specs/trips.yaml": SPEC % ("bus.Feed", "trips", "id")}


def install(site, name, folder, protos, version="2.1+local"):
    """Compiles protos as top-level files, and moves the modules into a package, as many do."""
    protoc(write_files(site / folder, protos), "--python_out=.")
    modules = sorted((site / folder).rglob("*_pb2.py"))
    package = folder.replace("/", ".")
    for module in modules:
        text = module.read_text()
        module.write_text(text.replace("import bus_feed_pb2", f"import {package}.bus_feed_pb2"))
    record = "".join(f"{module.relative_to(site).as_posix()},,\n" for module in modules)
    info = {"METADATA": f"Name: {name}\nVersion: {version}\n", "RECORD": record}
    write_files(site / f"{name}-{version}.dist-info", info)


@pytest.fixture
def site(tmp_path):
    protos = {"bus-feed.proto": FEED, "city.proto": CITY}
    install(tmp_path / "site", "city-bus", "city_bus/compiled", protos)
    return tmp_path / "site"


def importing(project, names, files=TRIPS, more=""):
    return project(files, "demo", f'imports = {json.dumps(names)}\ninclude = ["../site"]\n{more}')


def run(made, code):
    path = os.pathsep.join([str(made.output), "../site"])
    done = made.python("-c", code, env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def requirements(made):
    return tomllib.loads((made.output / "pyproject.toml").read_text())["project"]["dependencies"]


@pytest.mark.parametrize("pool", ["default", "private"])
@pytest.mark.parametrize("name", ["city.proto", "city_bus/compiled/city.proto"])
def test_modules_in_odd_places(project, site, pool, name):
    made = importing(project, [name], more=f'pool = "{pool}"').generate()
    code = (
        "from city_bus.compiled import bus_feed_pb2 as theirs, city_pb2 as their_city;"
        "from demo.protos import city_pb2; from demo.tools import trips;"
        "print(trips.tables(theirs.Feed(trips=[{'id': 7}]))['all'].rows[0].v,"
        " city_pb2.track is their_city.track)"
    )
    assert run(made, code) == f"7 {pool == 'default'}"
    assert "city-bus>=2.1" in requirements(made)


def test_the_project_s_own_protos_may_import_a_listed_file(project, site):
    own = {"protos/a.proto": proto('import "bus-feed.proto"; message A { bus.Trip trip = 1; }')}
    made = importing(project, ["bus-feed.proto"], own).generate()
    code = "from demo.protos.a_pb2 import A; print(type(A().trip).__module__)"
    assert run(made, code) == "bus_feed_pb2"


@pytest.mark.parametrize("pool", ["default", "private"])
def test_well_known_and_stock_modules(project, pool):
    files = {"specs/s.yaml": SPEC % ("google.protobuf.FileDescriptorSet", "file", "name")}
    names = ["google/protobuf/descriptor.proto", "google/type/money.proto"]
    made = project(files, "demo", f'imports = {json.dumps(names)}\npool = "{pool}"').generate()
    code = (
        "from demo.protos.google.type.money_pb2 import Money; from demo.tools import trips;"
        "print(trips.tables(b'\\n\\3\\n\\1a')['all'].rows[0].v, Money(units=2).units)"
    )
    assert run(made, code) == "a 2"


def test_a_file_of_two_distributions(project, site):
    install(site, "other-bus", "other", {"bus-feed.proto": FEED})
    error = importing(project, ["bus-feed.proto"]).run("generate").err
    assert "more than once, by city-bus, other-bus" in error and '"other/bus_feed.proto"' in error
    chosen = importing(project, ["other/bus_feed.proto"]).generate()
    assert "other-bus>=2.1" in requirements(chosen)
    implied = importing(project, ["bus-feed.proto", "city.proto"]).generate()
    assert "city-bus>=2.1" in requirements(implied)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("bus/bus_feed.proto", 'did you mean "bus-feed.proto"?'),
        ("google/type/mony.proto", 'did you mean "google/type/money.proto"?'),
        ("nowhere/near.proto", "hint: install its distribution"),
    ],
)
def test_a_missing_file(project, site, name, hint):
    result = importing(project, [name]).run("generate")
    assert result.status == 1 and result.err.startswith("pyproject.toml:3:1") and hint in result.err


def test_the_project_s_own_bound_stands(project, site):
    made = importing(project, ["city.proto"], more='dependencies = ["City_Bus>=1"]').generate()
    assert [each for each in requirements(made) if "bus" in each.lower()] == ["City_Bus>=1"]


def test_a_rebuilt_distribution_of_the_same_version_is_seen(project, site, monkeypatch):
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    made = project(TRIPS, "demo", 'imports = ["city.proto"]').generate()
    install(
        site, "city-bus", "city_bus/compiled", {"bus-feed.proto": FEED.replace("int32", "string")}
    )
    assert "written" in made.run("generate").out
    assert made.run("generate", "--check").status == 0


@pytest.mark.parametrize("name", ["node_modules/x.proto", ".hidden/x.proto", "x.protodevel"])
def test_an_import_that_no_walk_finds_is_seen(project, name):
    files = {"protos/a.proto": proto(f'import "{name}";'), f"second/{name}": proto("")}
    made = project(files | {"first/keep": ""}, "demo", 'include = ["first", "second"]').generate()
    for root in ("second", "first"):
        made.write({f"{root}/{name}": proto(f"message In_{root} {{}}")})
        assert "written" in made.run("generate").out
        assert made.run("generate", "--check").status == 0


@pytest.mark.parametrize("module", ["city_bus.compiled", ".protos"])
def test_a_helper_takes_a_listed_file_s_message(project, site, module):
    helpers = f"from {module}.bus_feed_pb2 import Trip\ndef twice(trip: Trip) -> int:\n return 2 * trip.id"
    files = {
        "specs/trips.yaml": TRIPS["specs/trips.yaml"].replace("x.id", "twice(x)"),
        "own.py": helpers,
    }
    made = importing(project, ["bus-feed.proto"], files, 'helpers = "own.py"').generate()
    code = "from demo.tools import trips; print(trips.tables(b'\\n\\2\\10\\4')['all'].rows[0].v)"
    assert run(made, code) == "8"
