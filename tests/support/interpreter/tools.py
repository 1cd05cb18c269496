"""Evaluates a spec, which is given as a dict: its tables and its trace."""

from types import SimpleNamespace
from typing import NamedTuple

from support.interpreter import values
from support.interpreter.expressions import Later, Scope, bound, parse
from support.interpreter.functions import answer, in_order, is_missing, is_true
from support.interpreter.values import Single, Time, text_of, with_leaves
from support.messages import is_repeated


class Table(NamedTuple):
    rows: list
    """Each is a dict by column id."""
    properties: dict


class Tool:
    def __init__(self, spec, message, helpers):
        self.spec = spec
        functions = {name: self._function(shape) for name, shape in spec["functions"].items()}
        self._bare = Scope(spec["unset"], message.DESCRIPTOR.file.pool, helpers | functions, {})
        names = {"msg": message, "tables": _Tables(self)}
        self._scope = _with_lets(self._bare.with_names(names), spec)

    def tables(self, name):
        """What one entry of `tables` gives, by name."""
        shape = self.spec["tables"][name]
        found = {}
        if "each" not in shape:
            found[name] = self._table(self._scope, shape)
        for scope in _rounds(self._scope, shape, "each") if "each" in shape else ():
            key = scope.evaluate(shape["key"])
            found |= {f"{n}:{key}": self._table(scope, s) for n, s in shape["tables"].items()}
        return {name: table for name, table in found.items() if table}

    def events(self):
        """The name and start of each event of the trace."""
        found = []
        for process in self.spec["trace"]["processes"]:
            events = process["events"]
            for outer in _rounds(self._scope, process, "rows"):
                for scope in _rounds(outer, events, "rows"):
                    found.append((scope.evaluate(events["name"]), scope.evaluate(events["start"])))
        return [(name, start) for name, start in found if not is_missing(start)]

    def _function(self, shape):
        def call(*given):
            names = self._arguments(shape, given)
            if any(names[n] is None and not t.endswith("| None") for n, t in shape["args"].items()):
                return None
            return _with_lets(self._bare.with_names(names), shape).evaluate(shape["value"])

        return call

    def _arguments(self, shape, given):
        def fitted(declared, value):
            if declared.startswith("int") and value is not None and abs(value) > 2**192:
                return None
            return value

        pairs = zip(shape["args"].items(), given, strict=True)
        return {name: fitted(declared, value) for (name, declared), value in pairs}

    def _table(self, outer, shape):
        scope = _with_lets(outer, shape)
        if not _is_shown(scope, shape):
            return None
        if "use" in shape:
            call = parse(shape["use"])
            layout = self.spec["layouts"][call.func.id]
            names = self._arguments(layout, map(scope.value, call.args))
            if not (table := self._table(self._bare.with_names(names), layout)):
                return None
            ids = {old: new["id"] for old, new in shape.get("rename", {}).items()}
            rows = [{ids.get(id_, id_): cell for id_, cell in row.items()} for row in table.rows]
            table = Table(rows, table.properties)
        else:
            table = Table([_row(scope, s, shape) for s in _rounds(outer, shape, "rows")], {})
        rows = table.rows
        for key in reversed(shape.get("order_by", [])):
            id_, *descending = key.split()
            rows = in_order(rows, lambda row, id_=id_: row[id_], bool(descending))
        own = {name: _cell(scope, text) for name, text in shape.get("properties", {}).items()}
        present = {name: value for name, value in own.items() if value is not None}
        return Table(rows[: shape.get("limit")], table.properties | present)


class _Tables:
    def __init__(self, tool):
        self._tool, self._known = tool, {}

    def __getattr__(self, name):
        if name not in self._known:
            found = self._tool.tables(name).values()
            self._known[name] = [SimpleNamespace(**row) for table in found for row in table.rows]
        return self._known[name]


def _with_lets(scope, shape):
    lets = shape.get("let", {})
    later = {name: Later(lambda text=text: inner.evaluate(text)) for name, text in lets.items()}
    inner = scope.with_names(later)
    return inner


def _loops(text):
    return parse(f"[0 {text}]").generators if text else []


def _rounds(scope, shape, key):
    return _with_lets(scope, shape).loop(_loops(shape.get(key)), lambda s: _with_lets(s, shape))


def _is_shown(scope, shape):
    return "when" not in shape or is_true(scope.evaluate(shape["when"]))


def _as_cell(value):
    def plain(leaf):
        match leaf:
            case Time():
                return Time(leaf.nanoseconds)
            case Single():
                return leaf.shown()
            case values.Message() if leaf is values.unset_message(type(leaf)):
                return None
        return text_of(leaf) if isinstance(leaf, str) else leaf

    return with_leaves(plain, value)


def _cell(scope, text):
    return _as_cell(scope.evaluate(text))


def _row(once, scope, shape):
    row = {}
    for id_, column in shape["columns"].items():
        if not _is_shown(once, column):
            row[id_] = None
        elif "each" in column:
            (loop,) = _loops(column["each"])
            items = [bound(loop.target, item) for item in once.value(loop.iter) or ()]
            row[id_] = tuple(_cell(scope.with_names(item), column["value"]) for item in items)
        else:
            row[id_] = _cell(scope, column["value"])
    if fields := shape.get("fields"):
        message = scope.evaluate(fields["of"])
        descriptor = scope.pool.FindMessageTypeByName("transit.Stop")
        row |= _fields(scope, message, descriptor, "", fields["except"])
    return row


def _fields(scope, message, descriptor, prefix, excepted):
    cells = {}
    listed = [*descriptor.fields, *scope.pool.FindAllExtensions(descriptor)]
    for field in sorted(listed, key=lambda field: field.number):
        id_, inner = prefix + field.name, field.message_type
        if field.name in excepted:
            continue
        value = answer(values.read, message, field, scope.unset)
        if not inner or inner.name in values.PLAIN_MESSAGES or inner.GetOptions().map_entry:
            cells[id_ if id_ not in cells else f"{id_}_{field.number}"] = _as_cell(value)
        elif not is_repeated(field):
            value = value if answer(values.has, message, field) else None
            cells |= _fields(scope, value, inner, f"{id_}_", excepted)
    for oneof in descriptor.oneofs:  # No message that is flattened here has one.
        if not oneof.name.startswith("_"):
            cells[prefix + oneof.name] = message and message.WhichOneof(oneof.name)
    return cells
