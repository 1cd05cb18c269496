"""Emits a package's tools, its top modules and its support code."""

from prototab.emit.project_templates import extends_command_line
from prototab.emit.templates import render
from prototab.files import walk
from prototab.model.names import identifier
from prototab.model.tools import Project
from prototab.resources import PACKAGE


def emit_package(project: Project) -> dict[str, str]:
    """By their paths in the package."""
    config = project.config
    tools = [tool for tool in project.tools if tool.input]
    doc = config.description or "Typed protobuf messages, and tools that turn them into tables."
    files = {
        "__init__.py": render("__init__.py.jinja", doc=doc, tools=tools),
        "__main__.py": render(
            "__main__.py.jinja", config=config, extended=extends_command_line(config)
        ),
        "tools/__init__.py": render("tools/__init__.py.jinja"),
    }
    for tool in tools:
        # Slow to import, and of no use to a project without specs.
        from prototab.emit.tools.module import emit_tool, exported_names

        files[f"tools/{tool.module}.py"] = emit_tool(config.package, tool)
        for former in tool.formerly:
            files[f"tools/{identifier(former)}.py"] = render(
                "tools/former.py.jinja", tool=tool, former=former, names=exported_names(tool)
            )
    if project.helpers:
        files["_helpers.py"] = project.helpers.text
    runtime = PACKAGE / "runtime"
    return files | {
        f"_runtime/{name}": (runtime / name).read_text("utf-8") for name in walk(runtime)
    }
