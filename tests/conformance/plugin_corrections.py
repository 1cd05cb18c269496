"""What each tool must give: the plugin's JSON, with the faults in docs/profiler.md corrected.

Where the plugin would fail, it gets a harmless value instead, and only the cells that come from
that value are then changed. All else is the plugin's own answer.
"""

import copy
import html
import itertools
import json

from conformance import plugin
from profile_tables.protos.profiler.input_pipeline_pb2 import PerGenericStepDetails
from profile_tables.protos.profiler.overview_page_pb2 import OverviewPage
from profile_tables.protos.profiler.tf_data_stats_pb2 import CombinedTfDataStats
from profile_tables.protos.profiler.tpu_input_pipeline_pb2 import PerTpuStepDetails

_SECONDS_OF_THE_YEARS_1_TO_9999 = range(-62135596800, 253402300800)


def expected_json(tool, message):
    if tool in _CORRECTED:
        return _CORRECTED[tool](copy.deepcopy(message))
    return _ask("2.19.0" if tool in ("hlo_stats", "roofline_model") else "2.15.2", tool, message)


def _ask(version, tool, message, form="json"):
    """NaN and infinities, which are not JSON, become null."""
    return json.loads(plugin.convert(version, tool, message, form), parse_constant=lambda _: None)


def _set_cell(table, row, column_id, value):
    position = [column["id"] for column in table["cols"]].index(column_id)
    table["rows"][row]["c"][position] = None if value is None else {"v": value}


def _keep(repeated, wanted):
    for position in reversed(range(len(repeated))):
        if not wanted(repeated[position]):
            del repeated[position]


def _kernel_stats(stats):
    never_run = [row for row, kernel in enumerate(stats.reports) if not kernel.occurrences]
    for row in never_run:
        stats.reports[row].occurrences = 1
    tables = _ask("2.15.2", "kernel_stats", stats)
    for row in never_run:
        _set_cell(tables[0], row, "occurrences", 0)
        _set_cell(tables[0], row, "avg_duration_us", None)
    return tables


def _input_pipeline(analysis):
    _mend_steps(analysis)
    if not analysis.tag:
        return _ask("2.15.2", "input_pipeline_analyzer", analysis)
    tables = _ask("2.19.0", "input_pipeline_analyzer", analysis, "mended json")
    (column,) = (column for column in tables[0]["cols"] if column["id"] == "infeedPercentAverage")
    column["label"] = column["label"].removeprefix("number")
    return tables


def _mend_steps(analysis):
    """Skips those of another type, and names each that has no name by its number."""
    step_type = PerTpuStepDetails if analysis.tag else PerGenericStepDetails
    _keep(analysis.step_details, lambda step: step.Is(step_type.DESCRIPTOR))
    for packed in () if analysis.tag else analysis.step_details:
        step = PerGenericStepDetails.FromString(packed.value)
        step.step_name = step.step_name or str(step.step_number)
        packed.Pack(step)


def _overview_page(page):
    _mend_steps(page.input_analysis)
    run = page.run_environment
    replicas, cores = run.replica_count, run.num_cores_per_replica
    if replicas > 0 and cores > 0:
        run.replica_count = 0
    undated = []
    for row, job in enumerate(run.host_dependent_job_info):
        if job.start_time not in _SECONDS_OF_THE_YEARS_1_TO_9999:
            undated.append(row)
            job.start_time = 0

    tables = _ask("2.15.2", "overview_page", page)

    if replicas > 0 and cores > 0:
        note = f" (Replica count = {replicas}, num cores per replica = {cores})"
        tables[2]["p"]["device_core_count"] += note
    for row in undated:
        _set_cell(tables[2], row, "start_time", None)
    if page.input_analysis.tag:
        tables[1] = _input_pipeline(page.input_analysis)[0]
    if page.inference_latency.latency_breakdowns:
        tables[4] = _latency(page.inference_latency)
    return tables


def _latency(latency):
    def table_of(**fields):
        return _ask("2.19.0", "overview_page", OverviewPage(inference_latency=fields))[4]

    breakdowns, percentiles = list(latency.latency_breakdowns), list(latency.percentile_numbers)
    padding = [{}] * (len(percentiles) - len(breakdowns))
    table = table_of(percentile_numbers=percentiles, latency_breakdowns=breakdowns + padding)
    table["rows"][0] = table_of(latency_breakdowns=breakdowns[-1:])["rows"][0]
    for row in table["rows"][1 + len(breakdowns) :]:
        row["c"][1:] = [None] * 4
    return table


def _tf_data(stats):
    for found in stats.bottleneck_analysis:
        found.iterator_name = html.escape(found.iterator_name)
        found.iterator_long_name = html.escape(found.iterator_long_name)
    for host in stats.tf_data_stats.values():
        for iterator in host.iterator_metadata.values():
            iterator.name = html.escape(iterator.name)
    tables = _ask("2.15.2", "tf_data_bottleneck_analysis", stats)

    # Asking about one pipeline at a time gives the same rows, in an order that we choose.
    graph, summary = [], []
    for name, host in sorted(stats.tf_data_stats.items()):
        for pipeline_id in sorted(host.input_pipelines):
            alone = CombinedTfDataStats()
            alone.tf_data_stats[name].CopyFrom(host)
            for other in set(host.input_pipelines) - {pipeline_id}:
                del alone.tf_data_stats[name].input_pipelines[other]
            part = _ask("2.15.2", "tf_data_bottleneck_analysis", alone)
            graph += part[0]["rows"]
            summary += part[1]["rows"]
    for table, rows in zip(tables, (graph, summary), strict=False):
        assert sorted(map(json.dumps, rows)) == sorted(map(json.dumps, table["rows"]))
        table["rows"] = rows
    return tables


def _inference_profile(stats):
    models = stats.model_id_db
    listed = sorted(models.ids)
    _keep(models.ids, lambda model: model in models.id_to_index)
    patterns = range(len(stats.tensor_pattern_db.tensor_pattern))

    harmless = copy.deepcopy(stats)
    for index in models.id_to_index.values():
        for batch in _batch_rows(harmless, index):
            batch.batch_size_after_padding = batch.batch_size_after_padding or 1
        for result in _pattern_rows(harmless, index):
            if result.tensor_pattern_index not in patterns:
                result.tensor_pattern_index = 0
    tables = _ask("2.19.0", "inference_profile", harmless)

    tables[0]["rows"] = [{"c": [{"v": model}]} for model in listed]
    per_model = iter(tables[1:])
    for model in sorted(models.ids):
        index = models.id_to_index[model]
        requests = next(per_model)
        if tables[0]["p"]["hasBatching"] == "true":
            sizes = stats.inference_stats_per_model[index].per_batch_size_aggregated_result
            for row, size in enumerate(sizes, -1 - len(sizes)):
                _set_cell(requests, row, "throughput", f"{size.request_throughput:.1f}")
            _correct_batches(next(per_model), _batch_rows(stats, index))
        if patterns:
            _correct_patterns(next(per_model), _pattern_rows(stats, index), patterns)
    return tables


def _batch_rows(stats, index):
    model = stats.inference_stats_per_model[index]
    return [
        *stats.sampled_inference_stats.sampled_inference_stats_per_model[index].sampled_batches,
        *(size.aggregated_batch_result for size in model.per_batch_size_aggregated_result),
        model.aggregated_batch_detail,
    ]


def _pattern_rows(stats, index):
    model = stats.inference_stats_per_model[index]
    return model.tensor_transfer_aggregated_result.tensor_pattern_results


def _correct_batches(table, batches):
    for row, batch in enumerate(batches):
        if not batch.batch_size_after_padding:
            _set_cell(table, row, "batch_size_after_padding", 0)
            _set_cell(table, row, "batching_efficiency", None)


def _correct_patterns(table, results, patterns):
    for row, result in reversed(list(enumerate(results))):
        points = result.linearize_delinearize_percentile_time
        text = ", ".join(f"{p.percentile:g}%: {p.time_ps / 1e9:.3f} ms" for p in points)
        _set_cell(table, row, "percentile", text)
        if result.tensor_pattern_index not in patterns:
            del table["rows"][row]


def _trace(message):
    """An id that Perfetto would take for another counts down from 2**31 - 1, and becomes a name."""
    trace = _ask("2.15.2", "trace_viewer", message)
    events, processes, threads = [], {}, {}

    def renumber(event, key, scope, given, zero):
        own = event[key]
        new, spares = own not in given, itertools.count(2**31 - 1, -1)
        taken = {id_ or zero for id_ in given.values()}
        free = (n for n in itertools.chain([own], spares) if n < 2**32 and (n or zero) not in taken)
        event[key] = given.setdefault(own, next(free))
        if new and event[key] != own and (event["ph"], event["name"]) != ("M", f"{scope}_name"):
            name = {"name": f"{scope}_name", "args": {"name": f"{scope.title()} {own}"}}
            events.append({"ph": "M", "pid": event["pid"], key: event[key], **name})

    for event in trace["traceEvents"]:
        if "pid" in event:
            renumber(event, "pid", "process", processes, 0)
        if "tid" in event:
            renumber(event, "tid", "thread", threads.setdefault(event["pid"], {}), event["pid"])
        events.append(event)
    return {**trace, "traceEvents": events}


_CORRECTED = {
    "inference_profile": _inference_profile,
    "input_pipeline_analyzer": _input_pipeline,
    "kernel_stats": _kernel_stats,
    "overview_page": _overview_page,
    "tf_data_bottleneck_analysis": _tf_data,
    "trace_viewer": _trace,
}
