"""What a program can see of a generated package: its names, signatures and results."""

import importlib.util
import inspect
import io
import json
import pkgutil
import subprocess
import sys
import warnings
from pathlib import Path


def public_names(package):
    """Each public name, with its parameters or fields if it has any."""
    root = importlib.import_module(package)
    found = [info.name for info in pkgutil.walk_packages(root.__path__, f"{package}.")]
    names = {}
    for module in [package, *(name for name in found if "._" not in name)]:
        loaded = importlib.import_module(module)
        own = [name for name, value in vars(loaded).items() if _is_declared(name, value, module)]
        for name in getattr(loaded, "__all__", own):
            names[f"{module}.{name}"] = _parts(getattr(loaded, name))
    for name, member in vars(root.Table).items():
        if not name.startswith("_"):
            names[f"{package}.Table.{name}"] = _parts(member)
    return names


def _is_declared(name, value, module):
    return name == "DESCRIPTOR" or (name[0] != "_" and getattr(value, "__module__", "") == module)


def _parts(value):
    if inspect.isroutine(value):
        return list(inspect.signature(value).parameters)
    return list(getattr(value, "_fields", ()))


def results(package, inputs):
    """Every output of each tool, on the input that is named after it."""
    found = {}
    for path in sorted(Path(inputs).iterdir()):
        name, tool = path.stem, importlib.import_module(package).tool(path.stem)
        streamed = io.BytesIO()
        tool.write_json(path, streamed)
        found[f"{name} json"] = tool.to_json(path)
        found[f"{name} streamed json"] = streamed.getvalue().decode()
        found[f"{name} descriptions"] = repr(tool.DESCRIPTIONS)
        for table in tool.tables(path).values():
            found |= {f"{name} {table.name} {key}": text for key, text in _outputs(table).items()}
        command = ["-m", package, "convert", path, "--tool", name, "--format", "csv"]
        found[f"{name} command"] = subprocess.check_output([sys.executable, *command]).decode()
        if name == "days":
            found[f"{name} trace"] = tool.to_trace(path)
    if importlib.util.find_spec(f"{package}._cli_extension"):
        found["template"] = repr(importlib.import_module(f"{package}.catalog").columns())
        command = ["-m", package, "convert", Path(inputs, "routes.txt"), "--tool", "size"]
        command += ["--option", "key=bytes"]
        found["extension"] = subprocess.check_output([sys.executable, *command]).decode()
    return found


def _outputs(table):
    found = {
        "rows": repr(table.rows),
        "annotations": repr(type(table.rows[0]).__annotations__),
        "gviz rows": repr(table.gviz_rows),
        "properties": repr(table.properties),
        "csv": table.to_csv(),
    }
    try:
        arrow = table.to_arrow()
    except ValueError as error:
        return found | {"arrow": str(error)}
    return found | {
        "arrow": repr([(field.name, str(field.type)) for field in arrow.schema]),
        "arrow values": repr([list(map(str, row.values())) for row in arrow.to_pylist()]),
        "pandas": repr([str(type_) for type_ in table.to_pandas().dtypes]),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    package, inputs = sys.argv[1:]
    seen = {"names": public_names(package), "results": results(package, inputs)}
    print(json.dumps(seen, indent=1))
