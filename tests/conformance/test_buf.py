"""Our wire and JSON verdicts, against those of `buf breaking` on the same folders."""

import json
import os
import re
import subprocess
from collections import Counter

import pytest

from conformance.environments import Environment
from support.random_schemas import edited_pair
from support.schema_pairs import PAIRS, changes_by_case, write_sides
from support.versions import diff

BUF = Environment("buf", ("buf-bin==1.75.0",))
RANDOM_EDITS = 2000
BEYOND_BUF = ("enum-alias-first", "required-enum-value-added")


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


def is_known(case, messages):
    """buf's rule for added and deleted required fields does not see those of editions."""
    return "LEGACY_REQUIRED" in str(case) and all("required" in each for each in messages)


@pytest.mark.parametrize("source", ["rule pairs", "random edits"])
def test_verdicts_agree(tmp_path, source):
    cases = PAIRS if source == "rule pairs" else [*map(edited_pair, range(RANDOM_EDITS))]
    old, new = write_sides(tmp_path, cases)
    ours = changes_by_case(diff(old, new))
    disagreements, verdicts = [], Counter()
    for audience, category in (("wire", "WIRE"), ("json", "WIRE_JSON")):
        theirs = buf_findings(old, new, category)
        for number in range(len(cases)):
            breaking = [change for change in ours.get(number, []) if audience in change["breaks"]]
            breaking = [change for change in breaking if change["rule"] not in BEYOND_BUF]
            verdicts[audience, bool(breaking)] += 1
            said = [change["message"] for change in breaking] or theirs.get(number)
            if bool(breaking) != (number in theirs) and not is_known(cases[number], said):
                disagreements.append(f"{category}, case {number}: {said}")
    assert not disagreements, "\n".join(disagreements)
    assert len(verdicts) == 4 and min(verdicts.values()) > len(cases) / 5
