"""The bundled protos agree, field by field, with the descriptors in the original wheels."""

import importlib
from pathlib import PurePosixPath

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from conformance.environments import PLUGIN_2_15, PLUGIN_2_19, TENSORFLOW, XPROF
from support.projects import REPOSITORY

PROTOS = sorted(
    PurePosixPath(path.relative_to(REPOSITORY / "protos"))
    for path in (REPOSITORY / "protos").rglob("*.proto")
)
XPLANE = PurePosixPath("profiler/xplane.proto")
TRACE = PurePosixPath("profiler/trace_events.proto")
MEMORY_LOG = PurePosixPath("profiler/memory_log.proto")  # The project's own.
CONFIG = PurePosixPath("tensorflow/core/protobuf/config.proto")

PRINT_DESCRIPTORS = """
import importlib, sys
for name in sys.argv[1:]:
    print(importlib.import_module(name).DESCRIPTOR.serialized_pb.hex())
"""
PRINT_PLUGIN_MODULES = """
import importlib, pkgutil, sys
package = importlib.import_module(sys.argv[1] + ".protobuf")
print(*(module.name for module in pkgutil.iter_modules(package.__path__, package.__name__ + ".")))
"""


def module_of(path):
    return ".".join(path.with_suffix("").parts) + "_pb2"


def our_file(path):
    module = importlib.import_module(f"profile_tables.protos.{module_of(path)}")
    return FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)


def their_files(environment, modules):
    lines = environment.run("-c", PRINT_DESCRIPTORS, *modules).split()
    return [FileDescriptorProto.FromString(bytes.fromhex(line)) for line in lines]


def plugin_files(environment, package="tensorboard_plugin_profile"):
    files = their_files(environment, environment.run("-c", PRINT_PLUGIN_MODULES, package).split())
    return {PurePosixPath("profiler", PurePosixPath(file.name).name): file for file in files}


def definitions(file):
    """All but the file's path, imports and options."""
    return file.package, file.syntax, list(file.message_type), list(file.enum_type)


def messages(file):
    pending = [(message.name, message) for message in file.message_type]
    for name, message in pending:
        pending += [(f"{name}.{inner.name}", inner) for inner in message.nested_type]
    return pending


def fields(file):
    return {(name, field.number): field for name, m in messages(file) for field in m.field}


def test_the_plugins_fields_and_those_that_xprof_has_added():
    plugin, xprof = plugin_files(PLUGIN_2_19), plugin_files(XPROF, "xprof")
    xprof[TRACE] = xprof[TRACE.with_stem("trace_events_old")]
    paths = {path for path in PROTOS if path.parts[0] == "profiler"} - {XPLANE, MEMORY_LOG}
    assert paths >= plugin.keys()
    for path in paths:
        ours, old = our_file(path), plugin.get(path, xprof[path])
        assert (ours.package, ours.syntax, ours.enum_type) == (
            old.package,
            old.syntax,
            old.enum_type,
        )
        newer = {key: f for key, f in fields(xprof[path]).items() if key[0] in dict(messages(ours))}
        assert fields(ours) == newer | (fields(old) if path in plugin else {}), path


def test_the_older_plugin_has_no_other_fields():
    theirs = plugin_files(PLUGIN_2_15)
    assert theirs
    for path, file in theirs.items():
        ours = fields(our_file(path))
        assert {key: ours[key] for key in fields(file)} == fields(file)


@pytest.fixture(scope="module")
def tensorflow_files():
    modules = {path: module_of(path) for path in PROTOS if path.parts[0] == "tensorflow"}
    modules[XPLANE] = "tensorflow.tsl.profiler.protobuf.xplane_pb2"
    return dict(zip(modules, their_files(TENSORFLOW, modules.values()), strict=True))


def test_tensorflows_files(tensorflow_files):
    for path in tensorflow_files.keys() - {CONFIG}:
        assert definitions(our_file(path)) == definitions(tensorflow_files[path])


def test_run_metadata_has_only_its_step_stats(tensorflow_files):
    (ours,) = our_file(CONFIG).message_type
    (theirs,) = (m for m in tensorflow_files[CONFIG].message_type if m.name == ours.name)
    assert list(ours.field) == [field for field in theirs.field if field.number == 1]
