"""Checks a tool's `examples`. Their files are read only by `prototab test`."""

import re
from collections.abc import Sequence

from prototab.compiler.check.params import check_written
from prototab.compiler.model.tools import Param
from prototab.compiler.spec import shapes
from prototab.compiler.spec.nodes import Scalar
from prototab.schemas.diagnostics import Faults, fault, suggest


def check_examples(faults: Faults, spec: shapes.Spec, params: Sequence[Param]) -> None:
    by_name = {param.name: param for param in params}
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
        for key, written in example.params.items():
            with faults.collect():
                if key in by_name:
                    check_written(by_name[key], written)
                elif key not in spec.params:
                    raise fault(key.position, f"unknown parameter `{key}`", suggest(key, by_name))
