"""Runs the project's other protoc plugins."""

import os
import re
import shutil
import sysconfig
from pathlib import PurePosixPath

from prototab.schemas.config import Config, Plugin
from prototab.schemas.diagnostics import Faults, fault
from prototab.schemas.protos.load import project_tree
from prototab.schemas.protos.protoc import Protoc, protoc_for
from prototab.schemas.schema import WELL_KNOWN

_IN_OUR_PROTOC = ("grpc_python", "pyi", "python")
_IN_A_FULL_PROTOC = ("cpp", "csharp", "java", "kotlin", "objc", "php", "rbs", "ruby", "rust")


def run_plugins(config: Config) -> dict[Plugin, dict[str, bytes]]:
    """What each plugin gives, by paths in its `out` folder. Nothing is written there."""
    if not config.plugins:
        return {}
    tree = project_tree(config)
    inputs = [name for name in tree.inputs if name not in WELL_KNOWN]
    if not inputs:
        raise fault(
            config.position("plugins"), "plugins run on the project's own protos: it has none"
        )
    faults, results = Faults(), {}
    with protoc_for(tree) as protoc:
        for plugin in config.plugins:
            with faults.collect():
                results[plugin] = _run(config, plugin, protoc, inputs)
    faults.raise_any()
    return results


def _run(config: Config, plugin: Plugin, protoc: Protoc, inputs: list[str]) -> dict[str, bytes]:
    out = protoc.scratch / f"plugin-{plugin.name}"
    out.mkdir()
    options = [f"--{plugin.name}_out={out}"]
    options += [f"--{plugin.name}_opt={option}" for option in plugin.options]
    if plugin.name in _IN_OUR_PROTOC and not plugin.path:
        succeeded, said = protoc.run(options, inputs, config.root)
    elif plugin.name in _IN_A_FULL_PROTOC and (full := _full_protoc(config, plugin)):
        succeeded, said = protoc.run_another(full, options, inputs, config.root)
    else:
        options.append(f"--plugin=protoc-gen-{plugin.name}={_program(config, plugin)}")
        succeeded, said = protoc.run(options, inputs, config.root)
    if not succeeded:
        lines = [line for line in said.splitlines() if line.strip() and ": warning: " not in line]
        cause = "\n    ".join(lines).removeprefix(f"--{plugin.name}_out: ")
        message = f"the plugin `{plugin.name}` failed: {cause}"
        raise fault(config.position(f"plugins.{plugin.name}"), message)
    files = sorted(path for path in out.rglob("*") if path.is_file())
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def _full_protoc(config: Config, plugin: Plugin) -> str | None:
    """None if the project has a plugin of that name instead."""
    if plugin.path:
        is_protoc = re.fullmatch(r"protoc(?!-gen-).*", PurePosixPath(plugin.path).name)
        return _program(config, plugin) if is_protoc else None
    if _find(config, f"protoc-gen-{plugin.name}"):
        return None
    if found := _find(config, "protoc"):
        return found
    raise fault(
        config.position(f"plugins.{plugin.name}"),
        f"`{plugin.name}` is built into protoc, but prototab's own protoc has only Python",
        "put a full `protoc` on PATH, or set `path` to one",
    )


def _program(config: Config, plugin: Plugin) -> str:
    name = plugin.path or f"protoc-gen-{plugin.name}"
    if found := _find(config, name):
        return found
    position = config.position(f"plugins.{plugin.name}.path")
    hint = "install it, or set `path` to an executable file"
    raise fault(position, f"cannot find the program {name}", hint)


def _find(config: Config, name: str) -> str | None:
    # A plugin from PyPI sits beside prototab, also when that environment is not activated.
    search = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    found = shutil.which(config.root / name) or (
        "/" not in name and shutil.which(name, path=search)
    )
    return os.path.abspath(found) if found else None
