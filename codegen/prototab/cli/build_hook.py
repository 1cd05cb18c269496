"""`[tool.hatch.build.hooks.prototab]`: generates during a build, and ships the result."""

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
        elif version != "editable":
            build_data["force_include"] |= shipping.importable(config)


@hookimpl
def hatch_register_build_hook() -> type[BuildHook]:
    return BuildHook
