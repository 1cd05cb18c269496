"""Several roots, a dotted package, no distribution, and only the support code that is of use."""

import os
import re
import subprocess
import sys
import zipfile

import pytest
import tomllib

from support.projects import Project
from support.trees import proto, snapshot
from support.versions import diff, summary

pytestmark = pytest.mark.slow

ROOTS = {
    "proto/api/shop/till.proto": proto(
        'import "base/money.proto"; message Sale { base.Money paid = 1; }'
        "service Till { rpc Pay(Sale) returns (Sale); }"
    ),
    "proto/common/base/money.proto": proto("message Money { int64 cents = 1; }", "base"),
}
SPEC = {
    "specs/sale.yaml": "tool: sale\ninput: shop.Sale\ntables: {t: {columns: {c: msg.paid.cents}}}"
}
MINE = {"src/acme/__init__.py": b"", "src/acme/app.py": b"NAME = 'mine'\n"}
SEVERAL = 'protos = ["proto/api", "proto/common"]\n'
EMBEDDED = SEVERAL + 'output = "src"\ndistribution = false\n'


def run(made, code, path="src"):
    done = made.python("-c", code, env=os.environ | {"PYTHONPATH": path})
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def outside(made, folder):
    return {name for name in snapshot(made.root) if not name.startswith(f"{folder}/")}


def test_a_package_inside_the_project_s_own(project):
    made = project(ROOTS | MINE | SPEC, "acme.gen", EMBEDDED)
    before = outside(made, "src/acme/gen")
    for _ in range(2):
        needs = made.run("generate").out.splitlines()[1]
        assert (
            needs
            == "acme.gen requires: google-crc32c>=1.6, grpcio>=1.49, orjson>=3.9, protobuf>=4.21"
        )
    assert outside(made, "src/acme/gen") == before
    code = (
        "import pickle, acme.app, acme.gen; from acme.gen.protos.shop import till_pb2, till_pb2_grpc;"
        "sale = pickle.loads(pickle.dumps(till_pb2.Sale(paid={'cents': 5})));"
        "print(acme.gen.tool('sale').tables(sale)['t'].rows[0].c, acme.app.NAME)"
    )
    assert run(made, code) == "5 mine"
    assert made.run("generate", "--check").status == 0


def test_the_package_may_lie_beside_its_sources(project):
    made = project(ROOTS, "acme.gen", SEVERAL + 'output = "."\ndistribution = false').generate()
    assert (
        run(made, "from acme.gen.protos.base.money_pb2 import Money; print(Money().cents)", ".")
        == "0"
    )


def test_the_package_may_lie_inside_a_root(project):
    config = 'protos = "src"\noutput = "src"\ndistribution = false'
    made = project(MINE | {"src/acme/a.proto": proto("")}, "acme.gen", config).generate()
    assert (made.root / "src/acme/gen/protos/acme/a_pb2.py").exists()


def test_the_project_s_own_package_is_not_overwritten(project):
    made = project(ROOTS | MINE, "acme", EMBEDDED)
    assert "will not overwrite src/acme/__init__.py" in made.run("generate").err
    assert snapshot(made.root / "src") == {name[4:]: data for name, data in MINE.items()}


def test_two_projects_share_an_output_folder_and_each_cleans_up_its_own(tmp_path):
    def generated(folder, package):
        config = SEVERAL + 'output = "../src"\ndistribution = false'
        Project(tmp_path / folder, ROOTS, package, config).generate()
        return sorted(path.name for path in (tmp_path / "src/acme").iterdir())

    assert generated("one", "acme.one") == ["one"]
    assert generated("two", "acme.two") == ["one", "two"]
    assert generated("one", "acme.renamed") == ["renamed", "two"]


def test_turning_the_distribution_off_and_on_leaves_nothing_behind(project):
    made = project(ROOTS, "acme.gen", SEVERAL).generate()
    whole = snapshot(made.output)
    Project(made.root, package="acme.gen", config=SEVERAL + "distribution = false").generate()
    assert [path.name for path in made.output.iterdir()] == ["acme"]
    Project(made.root, package="acme.gen", config=SEVERAL).generate()
    assert snapshot(made.output) == whole


def test_a_release_without_a_distribution_is_a_record_and_every_root_is_compared(project):
    made = project(ROOTS, "acme.gen", EMBEDDED).generate()
    assert made.run("release").out == "Released acme-gen 0.1.0\n"
    assert not (made.root / "dist").exists() and made.run("generate", "--check").status == 0
    made.write(
        {"proto/common/base/money.proto": proto("message Money { string cents = 1; }", "base")}
    )
    assert summary(diff("-C", made.root)) == [
        "field-type-changed base.Money.cents wire json python"
    ]


@pytest.mark.parametrize(("package", "path"), [("acme.gen", "acme/gen"), ("dist", "dist")])
def test_the_wheel_holds_the_package_and_each_licence(project, package, path):
    licences = {"LICENSE": "ours", "vendor/LICENSE": "theirs", "vendor/README.md": "terms"}
    made = project(ROOTS | licences, package, f"{SEVERAL}license_files = {[*licences]}").generate()
    assert made.run("release").status == 0
    with zipfile.ZipFile(next(made.root.glob("dist/*.whl"))) as wheel:
        code = {name for name in wheel.namelist() if ".dist-info/" not in name}
        texts = {wheel.read(name).decode() for name in wheel.namelist() if "/licenses/" in name}
    assert code == {f"{path}/{name}" for name in snapshot(made.output / path)}
    assert texts == set(licences.values())


def test_one_name_in_two_roots(project):
    files = ROOTS | {"proto/api/base/money.proto": "broken"}
    error = project(files, config=SEVERAL).run("generate").err
    assert "the root proto/api has a base/money.proto too" in error
    project(files, config=SEVERAL + 'exclude = ["proto/api/base"]').generate()


def test_a_root_inside_another_is_read_once(project):
    files = {
        "proto/a.proto": proto('import "b.proto";'),
        "proto/lib/b.proto": proto("message B {}"),
    }
    made = project(files, config='protos = ["proto", "proto/lib"]').generate()
    assert sorted(path.name for path in made.output.rglob("*_pb2.py")) == ["a_pb2.py", "b_pb2.py"]


def test_in_format_2_a_package_without_tools_is_its_messages(project):
    made = project(ROOTS, "demo", SEVERAL + "format = 2").generate()
    files = snapshot(made.output / "demo")
    support = [data for name, data in files.items() if name.endswith(".py") and "_pb2" not in name]
    assert sum(data.count(b"\n") for data in support) < 300
    metadata = tomllib.loads((made.output / "pyproject.toml").read_text())["project"]
    assert metadata["dependencies"] == ["grpcio>=1.49", "protobuf>=4.21"]
    assert "scripts" not in metadata and "__main__.py" not in files
    code = (
        "import os; os.environ['PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION'] = 'python';"
        "from demo.protos.shop import till_pb2_grpc as m; print(m.TillStub.__name__)"
    )
    assert run(made, code, "generated") == "TillStub"


def test_importing_a_message_loads_no_table_code(project):
    made = project(ROOTS | SPEC, "demo", SEVERAL).generate()
    code = (
        "import sys, demo.protos.shop.till_pb2;"
        "print(*(name for name in sys.modules if '_runtime.' in name or name == 'orjson'));"
        "from demo import *; print(*TOOLS, 'Table' in dir(demo))"
    )
    loaded = " ".join(
        f"demo._runtime.runtime{end}" for end in ("", ".modules", ".modules.messages")
    )
    assert run(made, code, "generated") == f"{loaded}\nsale True"


def test_support_code_is_marked_and_copied_only_if_it_is_of_use(project):
    def support(files):
        made = project(ROOTS | files, "demo", SEVERAL + 'format = 2\ntemplates = "own"').generate()
        return snapshot(made.output / "demo/_runtime")

    assert not [name for name in support({"own/a.py": ""}) if re.search("app/|tables/", name)]
    everything = support(SPEC | {"own/a.py": ""})
    assert any(name.endswith(".js") for name in everything)
    assert all(b"Generated by prototab" in data[:80] for data in everything.values())


def test_a_checkout_with_crlf_is_not_stale(project):
    files = ROOTS | SPEC | {"own/notes.txt": "a\nb\n", "LICENSE": "a\nb\n"}
    config = SEVERAL + 'templates = "own"\nlicense_files = ["LICENSE"]\nplugins.pyi.out = "stubs"'
    made = project(files, "demo", config).generate()
    made.write({name: data.replace(b"\n", b"\r\n") for name, data in snapshot(made.root).items()})
    assert made.run("generate", "--check").status == 0
    assert made.run("generate").out == "generated is up to date\n"
    Project(made.root, package="demo", config=SEVERAL).generate()
    assert not (made.root / "stubs").exists()


def test_a_folder_name_that_the_terminal_cannot_show(tmp_path):
    def command(*arguments):
        variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
        words = [sys.executable, "-m", "prototab", *arguments]
        return subprocess.run(words, cwd=tmp_path, env=variables, capture_output=True)

    started = command("init", "窓")
    assert (started.returncode, started.stderr) == (0, b"") and b"\\u7a93" in started.stdout
    assert command("recover", "窓/protos", "-o", "門").returncode == 0


@pytest.mark.parametrize(("folder", "output"), [("façade", "out"), ("plain", "窓")])
def test_a_name_that_the_locale_would_garble_is_refused(project, folder, output):
    made = project({f"protos/{folder}/a.proto": proto("")}, config=f'output = "{output}"')
    variables = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = made.python("-m", "prototab", "generate", env=variables)
    assert done.returncode == 1 and "set PYTHONUTF8=1" in done.stderr
