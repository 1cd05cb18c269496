"""Changes one thing in an input, in a plan or schema, or in any other argument of a call."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import accumulate

import prototab_native as engine
import pyarrow

from conformance.fuzzing.calls import ArrowType, Window, leaves
from support.native import mutated as mutated_message

_SHARES = {"inputs": 75, "plans": 15, "schemas": 2, "other arguments": 8}
_INTEGERS = [0, 1, -1, 2, 3, 5, 44, 127, 128, 2**16, 2**31 - 1, 2**31, 2**32, 2**63 - 1, -(2**63)]
_NUMBERS = [*map(str, _INTEGERS), *"18446744073709551615 1e308 5e-324 -0.0 -0 1e2 0.5 1e39".split()]
_WORDS = [*_NUMBERS, *'nan inf null empty true input "" "%00" "%c3%a9" ()'.split()]
_JSON = [*_NUMBERS, *(f'"{number}"' for number in _NUMBERS), *"null true {} [] [[]] 01 1.".split()]
_JSON += r'"" "NaN" "-Infinity" "\ud800" "\ud83d\ude00" "\u0000" "\x" "/w==" "_w" "1.5s"'.split()
_JSON += ['"0001-01-01T00:00:00+01:00"', '"2016-12-31T23:59:60.1234567891Z"', "[" * 300]
_BYTES = [b"\0", b"\x7f", b"\x80", b"\xff" * 4 + b"\x0f", b"\xff" * 9 + b"\x01", b"\xf0\x7f"]
_BYTES += [b"\x80" * 9 + b"\x01", b"\xed\xa0\x80", b"\xc3\xa9", *(bytes([c]) for c in b'"()%\\\n,')]
_JSON_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*"|[-\w.+]+')
_FORM_TOKEN = re.compile(r'[()]|"[^"]*"|[^\s()"]+')


class Seed:
    """A case to make mutants of, and how many steps the engine takes for it."""

    def __init__(self, calls, steps):
        self.calls, self.steps = calls, steps

    @cached_property
    def places(self):
        """Those of all values, and their running weights. Each kind of value has its share."""
        places = [
            (at, path, value)
            for at, call in enumerate(self.calls)
            for path, value in leaves(call.arguments)
        ]
        kinds = [_kind(self.calls[at].name, value) for at, _, value in places]
        counts = Counter(kinds)
        return places, list(accumulate(_SHARES[kind] / counts[kind] for kind in kinds))


class Mutator:
    def __init__(self, chance):
        self._chance, self._operations, self._types = chance, {}, []

    def learn(self, case):
        """Notes the operations and Arrow types that mutants of other cases may get."""
        for call in case:
            for _, value in leaves(call.arguments):
                if isinstance(value, ArrowType):
                    self._types.append(value)
                elif call.name == "plan" and isinstance(value, str):
                    for start, _, head, size in _forms(value):
                        if value[start] == "(":
                            self._operations[head, size] = None

    def mutant(self, seed):
        """The calls of a seed with a few changes, and what kind of thing the first has changed."""
        chance, calls = self._chance, list(seed.calls)
        places, weights = seed.places
        chosen = chance.choices(places, cum_weights=weights, k=chance.choice([1, 1, 1, 1, 2, 2, 3]))

        def change(at, path, how):
            calls[at] = calls[at]._replace(arguments=_replaced(calls[at].arguments, path, how))

        for at, path, _ in chosen:
            change(at, path, self.value)
        if chance.random() < 0.02:
            change(at, path, lambda _: chance.choice(places)[2])
        elif path[1:] and chance.random() < 0.03:
            change(at, path[:-1], self._sequence)
        at, _, value = chosen[0]
        return calls, _kind(calls[at].name, value)

    def value(self, value):
        chance = self._chance
        if isinstance(value, bytes):
            return engine._fence(self.data(value))
        if isinstance(value, Window):
            return self._window(value)
        if isinstance(value, str):
            if _is_json(value):
                return self.data(value.encode()).decode(errors="ignore")
            is_forms = _is_forms(value) and chance.random() < 0.9
            return self._form(value) if is_forms else self._text(value)
        if isinstance(value, ArrowType):
            return chance.choice(self._types)
        if isinstance(value, pyarrow.Array):
            return self._array(value)
        if isinstance(value, int):
            return chance.choice([value + 1, value - 1, int(not value), chance.choice(_INTEGERS)])
        return chance.choice([None, 0, "", b"", ()])

    def data(self, raw, damage=0.4):
        """`damage` is the share of changes that heed neither a message's lengths nor JSON's syntax."""
        chance = self._chance
        if chance.random() < damage:
            return self._bytes(raw)
        if raw[:1] in b"{[" and (tokens := list(_JSON_TOKEN.finditer(raw))):
            start, end = chance.choice(tokens).span()
            new = chance.choice([chance.choice(tokens)[0], chance.choice(_JSON).encode()])
            return raw[:start] + new + raw[end:]
        return mutated_message(chance, raw)

    def _window(self, window):
        chance, records = self._chance, list(window.records)
        if not records or chance.random() < 0.03:
            return tuple(chance.choice([part, part and self._bytes(part)]) for part in window.parts)
        at = chance.randrange(len(records))
        records[at] = self.data(records[at])
        return Window(records, window.census)

    def _bytes(self, raw):
        chance = self._chance
        at, size = chance.randint(0, len(raw)), chance.randint(1, chance.choice([4, 4, 4, 64]))
        odd, source = chance.choice(_BYTES), chance.randint(0, len(raw))
        flipped = bytes(byte ^ 1 << chance.randrange(8) for byte in raw[at : at + 1])
        new, dropped = chance.choice(
            [
                *((b"", size), (raw[source : source + size], 0), (odd, 0), (b"", len(raw))),
                *((odd, len(odd)), (chance.randbytes(1), 1), (flipped, 1), (flipped, 1)),
            ]
        )
        return raw[:at] + new + raw[at + dropped :]

    def _text(self, text):
        return self._bytes(text.encode()).decode(errors="ignore")

    def _form(self, text):
        """Changes one form, and leaves the brackets whole."""
        chance, forms = self._chance, _forms(text)
        if not forms:
            return self._text(text)

        def other():
            start, end, *_ = chance.choice(forms)
            return text[start:end] if chance.random() < 0.7 else chance.choice(_WORDS)

        start, end, *_ = chance.choice(forms)
        new = other()
        if text.lstrip().startswith("(plan") and chance.random() < 0.5:
            head, size = chance.choice(list(self._operations))
            operands = [other() for _ in range(min(size, 6) - 1)]
            operands.insert(chance.randint(0, len(operands)), text[start:end])
            new = f"({head} {' '.join(operands)})"
        return text[:start] + new + text[end:]

    def _sequence(self, items):
        at = self._chance.randrange(len(items))
        return self._chance.choice([items[:at], items[:at] + items[at + 1 :], items + items[at:]])

    def _array(self, array):
        chance, values = self._chance, array.to_pylist()
        if not values or chance.random() < 0.2:
            return chance.choice([array[1:], array[:-1], pyarrow.array([True] * len(values))])
        at = chance.randrange(len(values))
        is_text = isinstance(value := values[at], str)
        values[at] = (
            self.data(value.encode()).decode(errors="ignore") if is_text else self.value(value)
        )
        try:
            return pyarrow.array(values, array.type)
        except (pyarrow.ArrowException, OverflowError):
            return array[at:]


def _is_forms(text):
    return text.lstrip().startswith("(")


def _is_json(value):
    return isinstance(value, str) and value.lstrip().startswith(("{", "["))


def _kind(function, value):
    if isinstance(value, str) and _is_forms(value):
        return "plans" if function == "plan" else "schemas"
    is_data = isinstance(value, pyarrow.Array | Window) or _is_json(value)
    return "inputs" if is_data or (type(value) is bytes and len(value) > 8) else "other arguments"


def _replaced(value, path, change):
    if not path:
        return change(value)
    at, kind = path[0], type(value)
    return value[:at] + kind([_replaced(value[at], path[1:], change)]) + value[at + 1 :]


@lru_cache(4096)
def _forms(text):
    """Each form's start and end, and of a list its first word and how many forms follow that."""
    forms, opened = [], [[0, []]]
    for token in _FORM_TOKEN.finditer(text):
        if token[0] == "(":
            opened.append([token.start(), []])
        elif token[0] != ")":
            if opened[-1][1]:
                forms.append((*token.span(), "", 0))
            opened[-1][1].append(token[0])
        elif len(opened) > 1:
            start, items = opened.pop()
            forms.append((start, token.end(), items[0] if items else "", len(items) - 1))
            opened[-1][1].append("null")
    return forms
