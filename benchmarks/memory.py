"""Prints by how many MiB one conversion to a JSON file raises this process's peak memory."""

import os
import sys
from pathlib import Path


def _status_mib(key: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def main(side: str, tool: str, path: str) -> None:
    if side == "ours":
        from profile_tables import TOOLS

        write = TOOLS[tool].write_json
    else:
        from reference import CONVERTERS

        def write(data, file):
            file.write(CONVERTERS[tool, "json"](data).encode())

    data = Path(path).read_bytes()
    before = _status_mib("VmRSS")
    with open(os.devnull, "wb") as file:
        write(data, file)
    print(_status_mib("VmHWM") - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
