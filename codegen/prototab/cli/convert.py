"""`prototab convert`."""

import argparse
import contextlib
import gc
import sys

HELP = "turn files into tables, with only their schema"
_SOURCE = (
    "SOURCE is a .proto file, the name of an installed package, or anything that `prototab diff`"
    " takes, such as a folder of .proto files or a descriptor set."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from prototab.app.arguments import add_convert_options

    parser.epilog = _SOURCE
    add = parser.add_argument
    add("inputs", nargs="+", metavar="FILE", help="a file, a folder, or - for standard input")
    add("--schema", metavar="SOURCE", help="default: the protos of the project")
    add("--message", metavar="NAME", help="default: the one that fits the first file")
    add("--tool", help=argparse.SUPPRESS, type=_no_tool)
    add_convert_options(parser)


def _no_tool(name: str) -> str:
    raise argparse.ArgumentTypeError(
        "this command reads no specs; run `prototab generate`, and then the generated package's"
        f" own `convert --tool {name}`"
    )


def run(arguments: argparse.Namespace) -> int:
    from prototab.api import converting, schemas
    from prototab.app.main import execute
    from prototab.infer import samples

    with contextlib.chdir(arguments.directory):
        # Compiling makes many objects and little garbage.
        thresholds = gc.get_threshold()
        gc.set_threshold(100_000)
        schema = schemas.load(arguments.schema)
        for warning in schema.found.warnings:
            _say("warning", warning)
        inputs = samples.Samples(arguments.inputs)
        question = converting.Question(
            arguments.message, arguments.framing, arguments.table, arguments.hex_fields or ()
        )
        tools = converting.tools_for(schema, inputs, question, lambda text: _say("note", text))
        gc.set_threshold(*thresholds)
        with inputs.put_back() as names:
            chosen = {"command": "convert", "inputs": names, "tool": next(iter(tools))}
            return execute(tools, argparse.Namespace(**vars(arguments) | chosen), inferred=True)


def _say(kind: str, text: str) -> None:
    print(f"{kind}: {text}", file=sys.stderr)
