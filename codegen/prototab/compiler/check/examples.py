"""Checks a tool's `examples`. Their files are read only by `prototab test`."""

import re

from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import Faults


def check_examples(faults: Faults, spec: shapes.Spec) -> None:
    first_with: dict[str, Scalar] = {}
    for name, example in spec.examples.items():
        if not re.fullmatch(r"\w[\w.-]*", name):
            hint = "it names its golden's file: use letters, digits, `_`, `-` and `.`"
            faults.add(name.position, f"`{name}` cannot name an example", hint)
        elif (other := first_with.setdefault(name.casefold(), name)) is not name:
            message = f"the golden of `{name}` would be that of `{other}` on some systems"
            faults.add(name.position, message, "let the names differ in more than letter case")
        if not example.input:
            faults.extend(example.missing(name.position, "an example needs an `input`"))
