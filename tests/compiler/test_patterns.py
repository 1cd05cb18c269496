"""Regular expressions, and numbers that are packed in bytes."""

import json
import struct

import numpy
import pytest

from support import transit

TYPES = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float64".split()
DATA = struct.pack("<2d", -1.5, 3e200)
CASES = {
    "[matches(s.name, 'l') for s in msg.stops]": [True, None, False],
    "(matches(a.name, '^lpha'), matches(a.name, '(?i)^alpha$'))": (False, True),
    r"(extract('conv_12/3', r'(\d+)/(\d)'), extract('conv_12', r'\d+'))": ("12", "12"),
    "(extract(a.name, 'z'), extract(a.name, '(z)|l'), extract(b.name, ''))": (None, None, None),
    "(extract(a.name, 'A(z?)'), extract(a.links['a'], 'R.'))": ("", "RA"),
    r"sub('fusion.1 add.22', r'(?P<op>\w+)\.(\d+)', r'\2:\g<op>')": "1:fusion 22:add",
    r"sub('a-b', '-', (a.name[:0] + r'\1\n').lower())": r"a\1\nb",
    "(sub(a.name, vowels, ''), sub(a.name, 'l', b.name))": ("Alph", None),
    r"""f'{matches(a.name, vowels)}' + sub('"\'#{', r'''["']''', '\\\\')""": "True\\\\#{",
    r"matches('a.b.c', r'^(\w+\.)+\w+$')": True,
    **{f"numbers({DATA}, '{name}')": numpy.frombuffer(DATA, name).tolist() for name in TYPES},
    f"numbers({struct.pack('<2f', 0.1, -2)}, 'float32')": [0.1, -2.0],
    r"numbers(b'\x80\x3f\x20\xc0', 'bfloat16')": [1.0, -2.5],
    r"(numbers(b'\0\1', 'bool'), len(numbers(b'', 'int64')))": ([False, True], 0),
    "(numbers(b'abcde', 'float32'), numbers(b'a', 'bfloat16'))": (None, None),
}
FAULTS = {
    "matches(msg.name, msg.from_)": "must be a literal",
    "extract(msg.name, f'{msg.floor}+')": "must be a literal",
    "matches(msg.name, '(a')": "invalid pattern: missing )",
    "matches(msg.name, '[[:alpha:]]')": "invalid pattern: Possible nested set",
    "matches(msg.name, 'a{99999999999}')": "invalid pattern",
    "matches(msg.name, '(b|a++)')": "Python 3.10",
    r"matches(msg.name, '\bword')": r"`\b` in this pattern",
    r"sub(msg.name, '(a)', '\1')": r"`\1` in this replacement",
    r"sub(msg.name, 'a', r'\1')": "invalid replacement",
    r"sub(msg.name, 'a', r'\g<x>')": "invalid replacement",
    r"matches(msg.name, r'^(\w+ ?)+$')": "repeats a repeat",
    "matches(msg.name, '(?=(?:a|b*)*c)')": "repeats a repeat",
    "matches(msg.key, 'a')": "the text of `matches`",
    "re.search('a', msg.name)": "write `matches(text, pattern)`",
    "numbers(msg.key, 'float')": "did you mean",
    "numbers(msg.key, msg.name)": "cannot come from the data",
    "numbers(msg.name, 'int8')": "takes bytes",
}


@pytest.fixture(scope="module")
def values(sample):
    spec = transit.a_table_each(CASES)
    spec["let"]["vowels"] = "'[aeiou]'"
    return transit.values(transit.generated(sample, spec), CASES)


@pytest.mark.parametrize("text", CASES)
def test_value(values, text):
    assert repr(values[text]) == repr(CASES[text])


def test_faults(sample):
    columns = {f"c{number}": text for number, text in enumerate(FAULTS)}
    spec = {"tool": "probe", "input": "weather.Station", "tables": {"t": {"columns": columns}}}
    project = sample("weather", {"specs/probe.yaml": json.dumps(spec, indent=1)}, specs=False)
    reported = project.run("generate").err.split("specs/probe.yaml:")[1:]
    for text, report in zip(FAULTS, reported, strict=True):
        assert FAULTS[text] in report, text
