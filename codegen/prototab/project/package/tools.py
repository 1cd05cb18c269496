"""Emits a package's tools and its top modules."""

from prototab import __version__
from prototab.compiler.backends.templates import render
from prototab.compiler.model.project import Project
from prototab.project.templates import extends_command_line
from prototab.schemas.names import identifier


def converts_tables(project: Project) -> bool:
    """Whether the package has `TOOLS` and a command."""
    return bool(project.tools) or extends_command_line(project.config)


def emit_package(project: Project) -> dict[str, str]:
    """By their paths in the package."""
    config = project.config
    files = {"_helpers.py": project.helpers.text} if project.helpers else {}
    needs = ".".join(__version__.split(".")[:2]) if config.runtime == "import" else None
    if not converts_tables(project):
        doc = config.description or "Typed protobuf messages."
        return files | {
            "__init__.py": render("__init__.py.jinja", doc=doc, needs=needs, has_tools=False)
        }
    tools = [tool for tool in project.tools if tool.input]
    doc = config.description or "Typed protobuf messages, and tools that turn them into tables."
    files |= {
        "__init__.py": render("__init__.py.jinja", doc=doc, needs=needs, has_tools=True),
        "__main__.py": render(
            "__main__.py.jinja",
            config=config,
            support=config.support("."),
            extended=extends_command_line(config),
        ),
        "_tool_index.py": render("_tool_index.py.jinja", support=config.support("."), tools=tools),
        "tools/__init__.py": render("tools/__init__.py.jinja"),
    }
    support = config.support("..")
    for tool in tools:
        # Slow to import, and of no use to a project without specs.
        from prototab.compiler.backends.native import emit_plans, plans_of
        from prototab.compiler.backends.python.module import emit_tool, exported_names
        from prototab.compiler.plan import plan_tool

        planned = plan_tool(tool)
        plans, reasons = plans_of(planned)
        files["_plans/__init__.py"] = render("plans_init.py.jinja")
        files[f"_plans/{tool.module}.py"] = emit_plans(support, planned, plans, reasons)
        files[f"tools/{tool.module}.py"] = emit_tool(
            config.package, support, planned, plans, config.base64_fields
        )
        for former in tool.formerly:
            files[f"tools/{identifier(former)}.py"] = render(
                "tools/former.py.jinja",
                support=support,
                tool=tool,
                former=former,
                names=exported_names(tool),
            )
    return files
