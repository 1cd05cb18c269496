"""The plugin's own converters, each version in one process that serves all tests."""

import atexit
import base64
import functools
import json
import subprocess
from pathlib import Path

from conformance.environments import PLUGIN_2_15, PLUGIN_2_15_0, PLUGIN_2_19

_ENVIRONMENTS = {"2.15.0": PLUGIN_2_15_0, "2.15.2": PLUGIN_2_15, "2.19.0": PLUGIN_2_19}


class PluginError(Exception):
    """Its arguments are the name and the message of what the plugin raised."""


def convert(version, tool, message, form="json"):
    """The text that this version of the plugin makes of a message."""
    worker = _worker(version)
    request = [tool, form, base64.b64encode(message.SerializeToString()).decode()]
    print(json.dumps(request), file=worker.stdin, flush=True)
    answer = json.loads(worker.stdout.readline())
    if "error" in answer:
        raise PluginError(*answer["error"])
    return answer["output"]


@functools.cache
def _worker(version):
    environment = _ENVIRONMENTS[version]
    worker = subprocess.Popen(
        [environment.python, Path(__file__).with_name("plugin_worker.py")],
        env=environment.variables(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    atexit.register(worker.communicate)
    return worker
