"""JSON records with what people and programs get wrong, or spell in another way."""

import json
import re

_NUMBERS = """0 -0 -0.0 1 -1 1.0 1.5 1e2 1E+2 1e-2 01 1. .5 +1 - 1e 0x10 7 2147483647 2147483648 -2147483648
-2147483649 4294967295 4294967296 9007199254740993 9223372036854775807 9223372036854775808
-9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616 1e18 1e19 1e22
3.4028234e38 3.4028235e38 3.4028236e38 1e39 1e-46 5e-324 1e-400 1e308 1e999 16777217 0.1 1_0
NaN Infinity -Infinity nan inf -NaN true false null""".split()
_TIMES = """1970-01-01T00:00:00Z 0001-01-01T00:00:00Z 0000-12-31T00:00:00Z 9999-12-31T23:59:59.999999999Z
2024-02-29T12:00:00.5+05:30 2023-02-29T12:00:00Z 1900-02-29T00:00:00Z 2000-02-29T00:00:00-00:01
0001-01-01T00:00:00+01:00 9999-12-31T23:59:59-01:00 1969-12-31T23:59:59.1Z 2024-01-01T00:00:60Z
2024-01-01T24:00:00Z 2024-1-1T0:0:0Z 2024-01-01t00:00:00z 2024-01-01T00:00:00 2024-01-01T00:00:00.Z
2024-01-01T00:00:00.1234567891Z 2024-01-01T00:00:00+99:99 2024-01-01T00:00:00+0100 2024-04-31T00:00:00Z
0s -0s 1.5s -0.5s -1.000000001s 1.s .5s +1s 1 1.0000000001s 315576000000.9s 315576000001s 007s""".split()
_BYTES = "QQ== QQ QQ= QQ=== Q = -_+/ QUJD Q=Q= ff FF0a abc 00112233445566778899 AAAAAAAAAAAAAAAAAAAA".split()
_STRINGS = [
    *("", " 1", "QU JD", "MEAT", "meat", "MOORED", "SECOND", "NULL_VALUE", "a,bC", "é日\U0001f600"),
    *(r"\u0031", r"\u00e9\u65E5", r"\ud83d\ude00", r"\ud83d", r"\ude00", r"\ud83d\u0041", r"\u12"),
    *(
        r"\"\\\/\b\f\n\r\t\u0000",
        r"\x",
        r"\u+123",
        "\t",
        "\x7f",
        "\udcff",
        "\udced\udca0\udc80",
        "١",
    ),
]
VALUES = [
    *_NUMBERS,
    *(f'"{text}"' for text in (*_NUMBERS, *_TIMES, *_BYTES, *_STRINGS)),
    *("{}", "[]", "[null]", "[[]]", "[1,]", "[{}]", '{"a":null}', '{"a":1,"a":2}', '{"value":1}'),
    *('{"a":1,"\\u0061":2}', '{"1":1,"01":2}', '{"true":1}', '{"a":[1.50,{"é":-0}],"":1e2}'),
    *("9" * 5000, "[" * 70 + "]" * 70, '{"a":' * 40 + "1" + "}" * 40),
]
"""As text. A lone surrogate stands for a byte that is not valid."""
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"({_STRING}(?=\s*:))|{_STRING}|[-\w.+]+")
_KEYS = ["other", "", "traceEvents", "[ledger.clerk]", "_[ledger.clerk]", "\u212aind", "a\nb"]


def mutated(chance, text):
    """With one thing changed."""
    if not (tokens := list(_TOKEN.finditer(text))):
        return text
    token = chance.choice(tokens)
    before, spelt, after = text[: token.start()], token[0], text[token.end() :]
    if chance.random() < 0.1:
        at = chance.randrange(len(text))
        odd = chance.choice(["", *'{}[],:"\\ \r\n\f\0\xa0\ufeff'])
        return text[:at] + odd + text[at + chance.randrange(2) :]
    if not token[1]:
        return before + chance.choice(VALUES) + after
    key = chance.choice([spelt, chance.choice(tokens)[0], json.dumps(chance.choice(_KEYS))])
    key = chance.choice([key, key, key.upper(), key.replace("_", ""), f'"_{key[1:]}'])
    if chance.random() < 0.5:
        return before + key + after
    return f"{before}{key}:{chance.choice(['null', chance.choice(VALUES)])},{spelt}{after}"


def as_file(chance, texts):
    """The records on lines, in a list or in a sequence, as bytes."""
    start, between, end = chance.choice(
        [
            *[("", "\n", "\n")] * 3,
            ("\ufeff", "\r\n", ""),
            ("\n", "\n\n \ufeff", "\n"),
            ("", "", ""),
            ("\x1e", "\n\x1e", "\n"),
            ("[", ",", "]"),
            ("[\n", " ,\n ", "\n]\n[]"),
        ]
    )
    return (start + between.join(texts) + end).encode(errors="surrogateescape")
