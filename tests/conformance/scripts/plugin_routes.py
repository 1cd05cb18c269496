"""Prints what the real plugin serves from a log directory, with its dispatcher and with ours."""

import functools
import gzip
import json
import sys
from types import SimpleNamespace

from tensorflow.python.profiler.internal import _pywrap_profiler
from werkzeug.test import Client

native = _pywrap_profiler.xspace_to_tools_data


@functools.cache
def _recorded(paths, tool, options):
    if any("refused" in path for path in paths):
        return b"the backend's own words", False  # TensorFlow 2.15.1 gives none of its own.
    return native(list(paths), tool, dict(options))


def recorded(paths, tool, options=None):
    """Backends are not deterministic, so both dispatchers get the same answers."""
    return _recorded(tuple(paths), tool, tuple((options or {}).items()))


def get(plugin, route, **query):
    response = Client(plugin.get_plugin_apps()[route]).get(query_string=query)
    body = gzip.decompress(response.data).decode()
    return {"status": response.status_code, "type": response.content_type, "body": body}


def crawl(plugin, further):
    """Follows the page from runs to tools, hosts and data; then asks the further queries."""
    answers, hosts = {}, {}
    for run in json.loads(get(plugin, "/runs")["body"]):
        answers[run] = get(plugin, "/run_tools", run=run)
        listed = json.loads(answers[run]["body"]) + further["tags"].get(run, [])
        for tag in further["only"].get(run, listed):
            hosts[f"{run} {tag}"] = json.loads(get(plugin, "/hosts", run=run, tag=tag)["body"])
            for host in hosts[f"{run} {tag}"]:
                query = {"run": run, "tag": tag, "host": host}
                if tag == "graph_viewer^":
                    query |= {"module_name": host, "type": "long_txt"}
                answers[f"{run} {tag} {host}"] = get(plugin, "/data", **query)
    for name, query in further["queries"].items():
        answers[name] = get(plugin, "/data", **query)
    return {"answers": answers, "hosts": hosts}


def main(logdir, further):
    _pywrap_profiler.xspace_to_tools_data = recorded
    from tensorboard_plugin_profile import profile_plugin

    context = SimpleNamespace(
        logdir=logdir,
        data_provider=SimpleNamespace(list_runs=lambda *args, **kwargs: []),
        flags=SimpleNamespace(master_tpu_unsecure_channel=""),
    )
    theirs = crawl(profile_plugin.ProfilePlugin(context), further)
    exec(further["switch"], {})  # The manual's lines that put our dispatcher in place.
    ours = crawl(profile_plugin.ProfilePlugin(context), further)
    print(json.dumps({"theirs": theirs, "ours": ours}))


main(sys.argv[1], json.loads(sys.argv[2]))
