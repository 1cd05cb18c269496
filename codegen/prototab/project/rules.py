"""Every kind of change: its id, its bump, whom it can break, and why. Settings name them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, cast


class Bump(IntEnum):
    NONE = 0
    PATCH = 1
    MINOR = 2
    MAJOR = 3

    def __str__(self) -> str:
        return self.name.lower()


Audience = Literal["wire", "json", "python", "tables"]


@dataclass(frozen=True)
class Change:
    rule: str
    subject: str
    bump: Bump
    breaks: tuple[Audience, ...]
    message: str
    waived: str = ""
    """The reason given by the waiver that covers it."""
    unstable: bool = False
    """Whether it would be major, were its proto package not listed as unstable."""


@dataclass(frozen=True)
class Rule:
    id: str
    bump: Bump
    breaks: tuple[Audience, ...]
    """All that it can break; one change may spare some of them."""
    reason: str


def _major(id_: str, breaks: str, reason: str) -> Rule:
    return Rule(id_, Bump.MAJOR, cast(tuple[Audience, ...], tuple(breaks.split())), reason)


def _minor(id_: str, reason: str) -> Rule:
    return Rule(id_, Bump.MINOR, (), reason)


def _patch(id_: str, reason: str) -> Rule:
    return Rule(id_, Bump.PATCH, (), reason)


_ALL = "wire json python"
_RULES = (
    _major("file-removed", "python", "Its module can no longer be imported."),
    _major("module-renamed", "python", "The old import path fails."),
    _major("package-changed", _ALL, "Full names travel in `Any` values and RPC paths."),
    _major("public-import-removed", "python", "The module no longer re-exports those names."),
    _major("definition-moved", "python", "It must be imported from another module."),
    _major("definition-hidden", "python", "Protos that import it no longer compile."),
    _major("message-removed", "python", "Its class is gone."),
    _major("enum-removed", "python", "Its class and constants are gone."),
    _major("extension-removed", "python", "Its handle is gone."),
    _major("service-removed", _ALL, "Calls of old clients fail, and its classes are gone."),
    _major("field-removed", _ALL, "Code uses it, and an unreserved number or name can be reused."),
    _major("field-renamed", "json python", "JSON and code know a field by its name."),
    _major("field-renumbered", "wire", "Old data holds it under the old number."),
    _major("field-json-name-changed", "json", "JSON holds it under another key."),
    _major("field-type-changed", _ALL, "Its values are encoded or typed in another way."),
    _major("field-utf8-checked", "wire", "Old data with other bytes in it no longer parses."),
    _major("field-cardinality-changed", _ALL, "Optional, required, repeated and map differ."),
    _major("field-presence-removed", "python", "`HasField` raises for it."),
    _major("field-oneof-changed", _ALL, "Setting it clears other fields than before."),
    _major("field-default-changed", _ALL, "Old and new readers disagree when it is unset."),
    _major("required-field-added", "wire json", "Old data lacks it, and no longer parses."),
    _major("enum-value-removed", _ALL, "Code uses it, and what is not reserved can be reused."),
    _major("enum-value-renamed", "json python", "JSON and code know a value by its name."),
    _major("enum-value-renumbered", "wire", "Old data holds it as the old number."),
    _major("enum-alias-first", "json tables", "A number shows under the first of its names."),
    _major("required-enum-value-added", "wire json", "To old readers, a required field is unset."),
    _major("enum-closed", "python", "Assigning a number that it lacks now raises."),
    _major("reservation-removed", "wire json", "A retired number or name can be reused."),
    _major("extension-range-removed", "python", "Modules that extend it there fail to import."),
    _major("rpc-removed", _ALL, "Calls of old clients fail, and its method is gone."),
    _major("rpc-signature-changed", _ALL, "Old clients send or expect something else."),
    _major("rpc-idempotency-changed", "wire json", "Clients retry and cache calls by it."),
    _major("python-package-renamed", "python", "Every import of the package fails."),
    _major("pool-changed", "python", "Its classes and well-known types are in another pool."),
    _major("command-removed", "python", "The package no longer has `TOOLS` and a command."),
    _major("hex-fields-changed", "tables", "Bytes are read and shown in another way."),
    _major("tool-removed", "python tables", "The name is in neither `tool` nor `formerly`."),
    _major("tool-input-changed", "python tables", "Input that it took is refused or misread."),
    _major("tool-output-changed", "python tables", "Its JSON has another shape, or no trace."),
    _major("param-removed", "python tables", "Calls that give it fail."),
    _major("param-required", "python tables", "Calls that do not give it fail."),
    _major("param-type-changed", "python tables", "Values that it took may be refused."),
    _major("param-default-changed", "tables", "Calls that do not give it get other tables."),
    _major("table-removed", "python tables", "Its readers fail, and later tables move."),
    _major("table-inserted", "tables", "Later tables move, and gviz clients index by position."),
    _major("table-reordered", "tables", "gviz clients index tables by position."),
    _major("table-presence-changed", "tables", "Some inputs give other tables than before."),
    _major("table-key-changed", "tables", "The repetitions of a table have other names."),
    _major("column-removed", "python tables", "Its readers fail, and later columns move."),
    _major("column-inserted", "tables", "Later columns move, and gviz clients index by position."),
    _major("column-reordered", "tables", "gviz clients index columns by position."),
    _major("column-retyped", "python tables", "Readers expect the old type or role."),
    _major("column-nullable", "python tables", "Readers expect a value in every cell."),
    _major("series-id-changed", "tables", "The columns of a series have other ids."),
    _major("column-presence-changed", "tables", "Some inputs give other columns than before."),
    _major("property-removed", "tables", "Its readers no longer find it, or not always."),
    _major("property-retyped", "tables", "Readers expect the old type."),
    _major("row-name-changed", "python", "Code names a row's class and attributes."),
    _minor("file-added", "There is a new module."),
    _minor("public-import-added", "The module re-exports more names."),
    _minor("definition-exported", "Other protos can import it."),
    _minor("message-added", "There is a new class."),
    _minor("enum-added", "There is a new enum."),
    _minor("extension-added", "Old readers skip it."),
    _minor("service-added", "There is a new stub and servicer."),
    _minor("field-added", "Old readers skip it."),
    _minor("field-presence-added", "`HasField` now works for it."),
    _minor("oneof-added", "The field excludes none that it could be set with."),
    _minor("enum-value-added", "Old readers keep it as a number."),
    _minor("extension-range-added", "Others can extend it there."),
    _minor("rpc-added", "Old clients do not call it."),
    _minor("deprecated", "It still works, but users should move off it."),
    _minor("tool-added", "There is a new tool, or a new name for one."),
    _minor("tool-renamed", "The old name still works, with a warning."),
    _minor("tool-extended", "It takes more input, or gives a trace too."),
    _minor("param-added", "It has a default, so calls work as before."),
    _minor("table-added", "It comes last, so no table moves."),
    _minor("column-added", "It comes last, so no column moves."),
    _minor("property-added", "Properties are read by name."),
    _patch("reservation-added", "Nothing used the number or name."),
    _patch("json-support-dropped", "Its JSON is the same, but protoc allows names that clash."),
    _patch("option-changed", "No other rule finds that the option or syntax matters."),
    _patch("label-changed", "Readers find columns by position or id."),
    _patch("doc-changed", "Only the documentation differs."),
    _patch("expression-changed", "Values may differ, but their places and types do not."),
    _patch("code-changed", "Nothing else differs, but the generated files do."),
)
RULES = {rule.id: rule for rule in _RULES}


def change(rule_id: str, subject: str, message: str, **breaks: bool) -> Change:
    """A change under a rule. `wire=False` and the like say whom this one spares."""
    rule = RULES[rule_id]
    broken = tuple(audience for audience in rule.breaks if breaks.get(audience, True))
    return Change(rule.id, subject, rule.bump, broken, message)
