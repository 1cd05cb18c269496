"""Our wire and JSON labels, against real writing and reading, and against `buf breaking`."""

import json
import os
import re
import subprocess
from collections import Counter

import pytest

from conformance.environments import Environment
from support.exchange import false_labels
from support.manual import read_page
from support.random_schemas import edited_pair
from support.schema_pairs import PAIRS, changes_by_case, write_sides
from support.versions import diff

BUF = Environment("buf", ("buf-bin==1.75.0",))
RANDOM_EDITS = 2000


def buf_findings(old, new, category):
    """buf's messages by the number of their case."""
    config = json.dumps({"version": "v2", "breaking": {"use": [category]}})
    done = subprocess.run(
        [BUF.python.with_name("buf"), "breaking", "--against", old, "--error-format=json"]
        + ["--config", config, "--against-config", config],
        cwd=new,
        env={**os.environ, "BUF_CACHE_DIR": str(new.with_name("cache"))},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 100, done.stderr
    findings = {}
    for finding in map(json.loads, done.stdout.splitlines()):
        assert finding["type"] != "COMPILE", finding
        number = int(re.match(r"p(\d+)/", finding["path"])[1])
        findings.setdefault(number, []).append(finding["message"])
    return findings


def test_labels_are_true_of_random_edits(tmp_path):
    wrong, seen = false_labels(tmp_path, [*map(edited_pair, range(400))])
    assert not wrong
    assert len(seen) == 4 and min(seen.values()) > 10


@pytest.mark.parametrize("source", ["rule pairs", "random edits"])
def test_verdicts_differ_from_buf_s_only_by_the_rules_that_the_manual_lists(tmp_path, source):
    section = read_page("docs/versions.md").partition("### Compared with buf")[2]
    listed = set(re.findall(r"`([a-z0-9-]+)`", section.partition("\n## ")[0]))
    cases = PAIRS if source == "rule pairs" else [*map(edited_pair, range(RANDOM_EDITS))]
    old, new = write_sides(tmp_path, cases)
    ours = changes_by_case(diff(old, new))
    disagreements, agreed = [], Counter()
    # buf's second category includes its first.
    for kinds, category in (({"wire"}, "WIRE"), ({"wire", "json"}, "WIRE_JSON")):
        theirs = buf_findings(old, new, category)
        for number in range(len(cases)):
            changes = ours.get(number, [])
            breaking = [change for change in changes if kinds.intersection(change["breaks"])]
            if bool(breaking) == (number in theirs):
                agreed[category, bool(breaking)] += 1
            elif listed.isdisjoint(change["rule"] for change in breaking or changes):
                said = [change["message"] for change in breaking] or theirs[number]
                disagreements.append(f"{category}, case {number}: {said}")
    assert not disagreements, "\n".join(disagreements)
    assert len(agreed) == 4 and min(agreed.values()) > len(cases) / 6
