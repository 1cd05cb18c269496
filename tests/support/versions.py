"""What the tests of diff, recover and release share."""

import json
import shutil
import subprocess
import sys
import zipfile

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from support.projects import REPOSITORY, Project, prototab


def diff(*arguments):
    """The JSON report."""
    result = prototab("diff", *arguments, "--format", "json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def recover(source, folder):
    result = prototab("recover", source, "-o", folder)
    assert result.status == 0, result.err
    return result


def summary(report):
    """Each change as `rule subject breaks...`."""
    return sorted(" ".join([c["rule"], c["subject"], *c["breaks"]]) for c in report["changes"])


def write_wheel(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {**files, "x-1.dist-info/WHEEL": "Wheel-Version: 1.0\n"}.items():
            archive.writestr(name, content)
    return path


def protoc(folder, *options):
    """Runs stock protoc on every file of a folder."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.proto"))
    command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", *map(str, options), *names]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def compiled(folder, *options):
    """A folder's descriptors by name, from stock protoc."""
    target = folder.with_name(f"{folder.name}.binpb")
    protoc(folder, f"-o{target}", *options)
    return {file.name: file for file in FileDescriptorSet.FromString(target.read_bytes()).file}


def plugin_project(root, version):
    """The project that stands for tensorboard-plugin-profile 2.15.0 or 2.15.2."""
    for layer in ("both", version):
        shutil.copytree(REPOSITORY / "tests/versions/plugin_2_15" / layer, root, dirs_exist_ok=True)
    return Project(root, package="plugin_tables")
