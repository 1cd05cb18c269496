"""What to write instead, for the names that people bring from SQL, pandas and plain Python."""

_INSTEAD = {
    "len(values)": "count size length",
    "mean(values)": "avg average fmean",
    "coalesce(a, b)": "ifnull nvl fillna",
    "quantile(values, 0.95)` or `median(values)": (
        "percentile percentile_cont percentile_disc quantile_cont quantile_disc quantiles"
        " approx_quantile approx_percentile p90 p95 p99"
    ),
    "median(values)": "approx_median p50",
    "stdev(values)": "std stddev stddev_samp stddev_pop pstdev variance",
    "accumulate(values)": "cumsum running_sum running_total running_totals cumulative_sum",
    "accumulate(values, max)": "cummax running_max",
    "accumulate(values, min)": "cummin running_min",
    "pairwise(values)": "lag lead diff shift",
    "prod(values)": "product numel",
    "ceil(number)": "ceiling",
    "log(number, base)": "ln log2 log10",
    "a ** b": "pow power",
    "first(values)": "next any_value first_value head",
    "last(values)": "last_value",
    "max(items, key=lambda item: item.size)": "argmax arg_max max_by",
    "min(items, key=lambda item: item.size)": "argmin arg_min min_by",
    "sorted(values)": "sort",
    "reversed(values)": "reverse",
    "{value for value in values}": "set distinct unique",
    "[value for value in values]": "list map filter",
    "groups((item.kind, item) for item in items)": "groupby group_by counter",
    "descendants(message, Type)": "walk traverse flatten recurse subgraphs",
    "matches(text, pattern)": "match search fullmatch regexp_matches regexp_like regexp_contains",
    "extract(text, pattern)": "regexp_extract regexp_substr findall",
    "sub(text, pattern, replacement)": "regexp_replace gsub",
    'numbers(data, "float32")': "frombuffer iter_unpack unpack_from decode_raw",
    "json(value)": "dumps to_json tojson messagetojson messagetodict",
    'timestamp(number, "ms")': "fromtimestamp utcfromtimestamp to_timestamp from_unixtime",
    'datetime("2024-01-31T12:00:00")': "fromisoformat strptime parse_time to_datetime",
    'time.astimezone("Europe/Paris")': (
        "zoneinfo timezone local localtime local_time to_local tz_convert in_zone"
    ),
    "time.date()": "date to_date",
    "time.weekday()": "weekday isoweekday dayofweek",
    'f"{time:%Y-%m-%d}"': "strftime isoformat",
    "time.seconds": "timestamp_seconds toseconds",
    "has(message.Extensions[name])": "hasextension",
    "message.Extensions[name]": "extension getextension get_extension",
}
_BY_NAME = {name: written for written, names in _INSTEAD.items() for name in names.split()}


def instead_of(name: str) -> str:
    """A hint, or nothing."""
    written = _BY_NAME.get(name.lower())
    return f"write `{written}`" if written else ""
