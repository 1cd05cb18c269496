"""Tells the engine which cells it may decode straight from a row's message into Arrow's columns."""

from collections.abc import Collection

from prototab.compiler.backends.native.terms import Name, Term, literal
from prototab.compiler.backends.native.translator import Translator
from prototab.compiler.model import expressions as e
from prototab.compiler.model.tools import FieldPath, Input, Table


def direct_cells(translator: Translator, input_: Input, table: Table) -> list[Term]:
    """The last form of a plan, if it has any such cells."""
    targets = [clause.target for clause in table.loop if isinstance(clause, e.For)]
    innermost = [*e.variables_in(targets[-1] if targets else input_.variable)]
    found = {at: column.path for at, column in enumerate(table.columns) if column.path}
    row = next((path.message for path in found.values() if path.message in innermost), None)
    if not row or table.shared_as or table.order_by:
        return []
    paths = {at: path for at, path in found.items() if path.message is row}
    message = translator.term(e.ref(row))
    if row.type.nullable or not isinstance(message, Name) or _overlap(paths.values()):
        return []
    hex_fields: Term = "null"
    if any(path.mode == "json" for path in paths.values()):
        hex_fields = translator.constant("hex_fields", ("list", *map(literal, input_.hex_fields)))
    cells = [(str(at), path.mode, *map(str, path.numbers)) for at, path in paths.items()]
    return [("direct", message, hex_fields, *cells)]


def _overlap(paths: Collection[FieldPath]) -> bool:
    """A field can go to only one place, and `fields` may list a message twice."""
    places = {(path.mode == "oneof", path.numbers) for path in paths}
    above = {(False, path.numbers[:end]) for path in paths for end in range(len(path.numbers))}
    return len(places) < len(paths) or not places.isdisjoint(above)
