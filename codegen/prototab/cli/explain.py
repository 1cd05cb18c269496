"""`prototab explain`."""

import argparse
import shutil
import sys

HELP = "show how each table is computed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", nargs="?", metavar="TOOL", help="only this tool's tables")


def run(arguments: argparse.Namespace) -> int:
    from prototab.cli.faults import warn
    from prototab.compiler.explanation import explanation
    from prototab.project.pipeline import load_project
    from prototab.project.settings import load_config
    from prototab.schemas.diagnostics import fault, suggest

    project = load_project(load_config(arguments.directory))
    warn(arguments.directory, project.warnings)
    tools = [tool for tool in project.tools if tool.input]
    if not tools:
        raise fault(None, "this project has no tools", "write one with `prototab spec MESSAGE`")
    chosen = [tool for tool in tools if arguments.tool in (None, tool.name, *tool.formerly)]
    if not chosen:
        hint = suggest(arguments.tool, [tool.name for tool in tools])
        raise fault(None, f"unknown tool `{arguments.tool}`", hint)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 100
    print("\n\n".join(part for tool in chosen for part in explanation(tool, width)))
    return 0
