"""`[tool.hatch.build.hooks.prototab]`: generates during a build, and ships the result."""

import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl


class BuildHook(BuildHookInterface[Any]):
    PLUGIN_NAME = "prototab"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Hatch imports this module for the builds of other projects too.
        from prototab.cli import faults, updating
        from prototab.project.output import shipping
        from prototab.project.settings import load_config

        root = Path(self.root)
        try:
            config = load_config(root)
            # An sdist holds the output, and may lack sources that lay outside the project.
            if not ((root / "PKG-INFO").is_file() and shipping.is_written(config)):
                updating.update(root)
        except Exception as error:
            faults.report(root, error)
            raise SystemExit(1) from None
        # Files that git ignores are left out of a build, unless they are named.
        if self.target_name == "sdist":
            build_data["force_include"] |= shipping.in_project(config)
            return
        build_data["dependencies"] += shipping.declared_requirements(config)
        if version == "editable":
            self._scratch = tempfile.TemporaryDirectory(prefix="prototab-")
            link = Path(self._scratch.name, f"_{config.distribution}-generated.pth")
            link.write_text(f"{(config.root / config.output).resolve()}\n")
            build_data["force_include"][str(link)] = link.name
        else:
            build_data["force_include"] |= shipping.importable(config)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version == "editable":
            self._scratch.cleanup()


@hookimpl
def hatch_register_build_hook() -> type[BuildHook]:
    return BuildHook
