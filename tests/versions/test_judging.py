"""Unstable packages, globs in waivers, `--fail-on`, and buf's `breaking` section."""

import shutil

import pytest

from support.projects import Project, prototab
from support.trees import proto, write_files
from support.versions import diff

BEFORE = "message M { int32 a = 1; int32 b = 2; }"
RENUMBERED = "message M { int32 a = 3; int32 b = 2; }"
RENAMED = "message M { int32 c = 1; int32 b = 2; }"


def files(root, **texts):
    return {f"{root}/shop/{v}/a.proto": proto(text, f"shop.{v}") for v, text in texts.items()}


def released(project, config):
    made = project(
        files("protos", v1=BEFORE, v2alpha1=BEFORE), "demo", f'version = "1.0.0"\n{config}'
    )
    write_files(
        made.root,
        {
            "releases/1.0.0/contract.json": (
                made.generate().output / "demo/contract.json"
            ).read_text()
        },
    )
    return made


def bumps(*arguments):
    return {(change["subject"], change["bump"]) for change in diff(*arguments)["changes"]}


def test_changes_in_an_unstable_package_are_listed_and_minor(project):
    made = released(project, 'unstable = ["*.v?alpha*"]')
    (made.root / "protos/shop/v2alpha1/a.proto").unlink()
    changes = diff("-C", made.root)["changes"]
    assert [(c["rule"], c["bump"], c["unstable"]) for c in changes] == [
        ("message-removed", "minor", True),
        ("file-removed", "minor", True),
    ]
    gated = made.run("diff", "--fail-on", "major,python")
    assert gated.status == 0 and "\nunstable:\n" in gated.out
    assert made.generate().run("release", "--dry-run").out.endswith("demo 1.1.0\n")
    made.write(files("protos", v1=RENUMBERED))
    assert diff("-C", made.root)["bump"] == "major"


@pytest.mark.parametrize(
    ("rule", "subject", "warns"),
    [
        ("field-*", "shop.v1.*", True),
        ("*", "shop/v1/*", False),
        ("field-renumbered", "shop/v1/a.proto", False),
    ],
)
def test_a_waiver_takes_globs(project, rule, subject, warns):
    made = released(
        project, f'waivers = [{{rule = "{rule}", subject = "{subject}", reason = "x"}}]'
    )
    assert ("matches no change" in made.run("diff").err) == warns
    made.write(files("protos", v1=RENUMBERED.replace("}", "int32 n = 4; }"), v2alpha1=RENUMBERED))
    assert bumps("-C", made.root) == {
        ("shop.v1.M.a", "patch"),
        ("shop.v1.M.n", "minor"),
        ("shop.v2alpha1.M.a", "major"),
    }


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('unstable = ["shop/v1alpha"]', "is not a proto package"),
        ('waivers = [{rule = "fld-*", subject = "*", reason = "x"}]', "unknown rule"),
    ],
)
def test_faulty_globs(project, setting, cause):
    assert cause in Project(project().root, config=setting).run("generate").err


@pytest.mark.parametrize(
    ("after", "failing"),
    [(RENUMBERED, {"wire", "json,wire"}), (RENAMED, {"json", "python", "json,wire"})],
)
@pytest.mark.slow
def test_fail_on_a_kind(tmp_path, after, failing):
    write_files(tmp_path, files("old", v1=BEFORE) | files("new", v1=after))
    command = ("-C", tmp_path, "diff", "old", "new", "--fail-on")
    gates = ("wire", "json", "python", "tables", "json,wire")
    assert {gate for gate in gates if prototab(*command, gate).status == 1} == failing
    assert prototab(*command, "wires").status == 2


SECTION = """
  use: [WIRE_JSON]
  except: [FIELD_SAME_NAME, FILE_SAME_GO_PACKAGE, RPC_SAME_REQUEST_TYPE]
  ignore: [%(root)sshop/old]
  ignore_only: {FIELD_NO_DELETE: [%(root)sshop/v3/a.proto]}
  ignore_unstable_packages: true
"""


@pytest.mark.parametrize(
    "buf",
    [
        {"proto/buf.yaml": "version: v1\nbreaking:" + SECTION % {"root": ""}},
        {
            "buf.yaml": "version: v2\nmodules: [{path: proto}]\nbreaking:"
            + SECTION % {"root": "proto/"}
        },
    ],
)
def test_init_carries_over_buf_s_breaking_section(tmp_path, buf):
    root, versions = tmp_path / "repo", ("v1", "v1beta2", "v2", "v3", "old")
    write_files(root, buf | files("proto", **dict.fromkeys(versions, BEFORE)))
    said = prototab("init", root).out
    assert "--fail-on wire,json" in said and "`breaking`: RPC_SAME_REQUEST_TYPE.\n" in said
    shutil.copytree(root, tmp_path / "before")
    removed = "message M { int32 b = 2; }"
    write_files(
        root, files("proto", v1=RENAMED, v1beta2=removed, v2=removed, v3=removed, old=RENUMBERED)
    )
    assert bumps(tmp_path / "before", root) == {
        ("shop.v1.M.a", "minor"),
        ("shop.v1beta2.M.a", "minor"),
        ("shop.v2.M.a", "major"),
        ("shop.v3.M.a", "patch"),
        ("shop.old.M.a", "patch"),
    }
