"""Reads what converters write."""

import csv
import io
import json

import pytest


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def read_csv(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def slices(trace):
    """The events of a Chrome trace that have a duration."""
    return [event for event in json.loads(trace)["traceEvents"] if event["ph"] == "X"]
