"""The names in a generated module. Using one records its import."""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from prototab.compiler.backends.escape import literal
from prototab.compiler.backends.python import syntax as py
from prototab.compiler.backends.python.wrapping import WIDTH
from prototab.compiler.model import types as t
from prototab.compiler.model.expressions import variables_in
from prototab.schemas.names import identifier

_STANDARD = {
    **dict.fromkeys(("Callable", "Iterable", "Iterator", "Mapping", "Sequence"), "collections.abc"),
    **dict.fromkeys(
        ("TYPE_CHECKING", "Any", "Literal", "NamedTuple", "cast", "overload"), "typing"
    ),
    **dict.fromkeys(("date", "datetime", "timedelta"), "datetime"),
    "pairwise": "itertools",
}
_BUILTINS = (
    "abs all any ascii bool bytes dict enumerate float format getattr int iter len list map max"
    " min next range repr reversed round sorted str sum tuple zip"
)
_SCAFFOLD = "records fill cells keyed trace gviz_date Cell Record PLACEHOLDER"
_AMBIGUOUS = "l I O"
_PLAIN_ANNOTATIONS = {
    t.BoolType: "bool",
    t.IntType: "int",
    t.FloatType: "float",
    t.StrType: "str",
    t.EnumType: "str",
    t.BytesType: "bytes",
}


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)


class ModuleNames:
    """What stands at the top level starts with `_` or has `_pb2` in it; no variable does."""

    def __init__(self, package: str, support: str, reserved: Iterable[str] = ()) -> None:
        self.reserved = {*f"{_BUILTINS} {_SCAFFOLD} {_AMBIGUOUS}".split(), *_STANDARD, *reserved}
        self.imported: set[str] = set()
        self.variables: set[str] = set()
        self.enums: dict[t.EnumType, str] = {}
        self.lints_off: set[str] = set()
        self._package, self._support = package, support
        self._private = {"_helpers", "_builtins", "_datetime", "_entries", "_trace"}
        self._private |= {"_CONVERTER", "_EXTENSIONS"}
        self._of_tables: dict[tuple[str, str], str] = {}
        self._aliases: dict[str, str] = {}
        self._whole_modules: set[str] = set()
        self._imports: defaultdict[str, set[str]] = defaultdict(set)

    def private(self, name: str) -> str:
        made = _unused("_" + (identifier(name).strip("_") or "x"), self._private)
        self._private.add(made)
        return made

    def standard(self, name: str) -> str:
        self._imports[_STANDARD[name]].add(name)
        return name

    def unshadowed(self, name: str) -> str:
        """A built-in or `datetime`, spelt so that no attribute of a class can hide it."""
        module = "datetime" if _STANDARD.get(name) == "datetime" else "builtins"
        self._whole_modules.add(f"import {module} as _{module}")
        return f"_{module}.{name}"

    def runtime(self, dotted: str) -> str:
        """`module.name` in the support code."""
        module, _, name = f"{self._support}.runtime.{dotted}".rpartition(".")
        if module.endswith(".trace"):
            self._imports[module.removesuffix(".trace")].add("trace")
            return f"trace.{name}"
        self._imports[module].add(name)
        self.imported.add(name)
        return name

    def helper(self, name: str) -> str:
        self._imports[".."].add("_helpers")
        return f"_helpers.{name}"

    def table(self, name: str) -> str:
        """The function of a table."""
        return self._for_table(name, name)

    def shape(self, name: str) -> str:
        return self._for_table(name, name.upper(), "shape")

    def _for_table(self, name: str, wish: str, what: str = "") -> str:
        if (name, what) not in self._of_tables:
            self._of_tables[name, what] = self.private(wish)
        return self._of_tables[name, what]

    def enum(self, enum: t.EnumType) -> str:
        enum = t.required(enum)
        if enum not in self.enums:
            words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", enum.full_name.rpartition(".")[2])
            self.enums[enum] = self.private(f"{words.upper()}_NAMES")
        return self.enums[enum]

    def message_class(self, message: t.MessageType) -> str:
        return self.declared(message.declaration)

    def declared(self, declaration: t.Declaration) -> str:
        spelt = self._module(declaration.module)
        for name in declaration.path:
            is_keyword = keyword.iskeyword(name)
            spelt = f"getattr({spelt}, {literal(name)})" if is_keyword else f"{spelt}.{name}"
        return spelt

    def annotation(self, type_: t.Type) -> str:
        match type_:
            case t.NeverType():
                return "None" if type_.nullable else self.standard("Any")
            case t.MessageType(_, _, path) if any(map(keyword.iskeyword, path)):
                return self.standard("Any")
            case t.MessageType():
                spelt = self.message_class(type_)
            case t.RecordType(name, _, table):
                spelt = name if table else self.helper(name)
            case t.DatetimeType() | t.DateType():
                spelt = self.standard("date" if isinstance(type_, t.DateType) else "datetime")
            case t.DurationType():
                spelt = self.standard("timedelta")
            case t.ListType(item):
                spelt = f"{self.standard('Sequence')}[{self.annotation(item)}]"
            case t.MapType(key, value):
                inside = f"{self.annotation(key)}, {self.annotation(value)}"
                spelt = f"{self.standard('Mapping')}[{inside}]"
            case t.MemoryType(value):
                spelt = f"dict[{self.standard('Any')}, {self.annotation(value)}]"
            case t.TupleType(items):
                spelt = f"tuple[{', '.join(map(self.annotation, items)) or '()'}]"
            case _:
                spelt = _PLAIN_ANNOTATIONS[type(type_)]
        return f"{spelt} | None" if type_.nullable else spelt

    def import_blocks(self) -> list[str]:
        """The standard library, other distributions, and the package itself, as isort has them."""
        standard = sorted(self._whole_modules)
        others: list[str] = []
        own: list[str] = []
        for module in sorted(self._imports, key=_natural):
            names = sorted(self._imports[module], key=_member_order)
            statements = _import_statements(module, names)
            if module in _STANDARD.values():
                standard += statements
            elif module.startswith("."):
                own += statements
            else:
                others += statements
        return ["\n".join(block) for block in (standard, others, own) if block]

    def _module(self, module: str) -> str:
        if module not in self._aliases:
            parent, _, name = module.rpartition(".")
            alias = self._aliases[module] = _unused(name, set(self._aliases.values()))
            spelt = name if alias == name else f"{name} as {alias}"
            if parent.startswith(f"{self._package}."):
                self._imports["." + parent.removeprefix(self._package)].add(spelt)
            elif parent:
                self._imports[parent].add(spelt)
            else:
                self._whole_modules.add(f"import {spelt}")
        return self._aliases[module]


class LocalNames:
    """Gives each variable of a function a name that hides nothing."""

    def __init__(self, module: ModuleNames, outer: "LocalNames | None" = None) -> None:
        self._module = module
        self._names: dict[py.Variable, str] = dict(outer._names) if outer else {}
        self._in_use: set[str] = set(outer._in_use) if outer else set()
        self._ever_used: set[str] = set(self._in_use)

    def __getitem__(self, variable: py.Variable) -> str:
        return self._names[variable]

    def __contains__(self, variable: py.Variable) -> bool:
        return variable in self._names

    def declare(self, variable: py.Variable) -> str:
        return self._declare(variable, self._in_use)

    def declare_inline(self, variable: py.Variable) -> str:
        """Python lets `:=` rebind no variable of a comprehension."""
        return self._declare(variable, self._ever_used)

    def alias(self, variable: py.Variable, other: py.Variable) -> None:
        self._names[variable] = self._names[other]

    @contextmanager
    def comprehension(self, targets: list[py.Target]) -> Iterator[None]:
        """Afterwards frees the names of the targets that the block has listed."""
        outer = dict(self._names)
        yield
        variables = list(variables_in(tuple(targets)))
        self._in_use -= {self._names.pop(v) for v in variables if v in self._names}
        self._names |= {variable: outer[variable] for variable in variables if variable in outer}

    def _declare(self, variable: py.Variable, avoid: set[str]) -> str:
        wish = identifier(variable.name.lstrip("_").replace("_pb2", "")).lstrip("_")
        wish = wish if wish.isidentifier() else f"value{wish}"
        name = _unused(f"{wish}_" if wish in self._module.reserved else wish, avoid)
        self._names[variable] = name
        self._in_use.add(name)
        self._ever_used.add(name)
        self._module.variables.add(name)
        return name


def _natural(name: str) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _member_order(name: str) -> tuple[bool, bool, list[str]]:
    """Constants, then classes, then the rest."""
    return not name.isupper(), not name[0].isupper(), _natural(name)


def _import_statements(module: str, names: list[str]) -> Iterator[str]:
    if plain := [name for name in names if " as " not in name]:
        line = f"from {module} import {', '.join(plain)}"
        lines = "".join(f"    {name},\n" for name in plain)
        yield line if len(line) <= WIDTH else f"from {module} import (\n{lines})"
    yield from (f"from {module} import {name}" for name in names if " as " in name)
