"""Changes in how values are computed, which only digests and the spec's words can tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from prototab.project.rules import Change, change
from prototab.versions.contract.model import (
    ColumnContract,
    PropertyContract,
    TableContract,
    ToolContract,
)

_Computed = ToolContract | TableContract | ColumnContract | PropertyContract


@dataclass(frozen=True)
class Edits:
    """What happened around a table or a column.

    Another prototab may give other digests, so one counts only where the spec changed too.
    """

    reinterpreted: bool = False
    """Whether the same words may mean something else, as after a change of `unset`."""
    more_nulls: bool = False
    """Whether unset fields were read as defaults, and are now null."""
    reworded: bool = False

    def including(self, old: _Computed, new: _Computed) -> "Edits":
        differs = (old.source, old.functions) != (new.source, new.functions)
        return replace(self, reworded=self.reworded or differs)

    def changed(self, old_digest: str | None, new_digest: str | None) -> bool:
        is_known = old_digest is not None and new_digest is not None
        return is_known and old_digest != new_digest and (self.reworded or self.reinterpreted)


def computation_changes(
    subject: str, old: _Computed, new: _Computed, edits: Edits, if_reworded: str
) -> Iterator[Change]:
    if old.source != new.source:
        yield change("expression-changed", subject, if_reworded)
    elif edited := _edited_functions(old.functions, new.functions):
        yield change("expression-changed", subject, f"calls {', '.join(edited)}, which changed")
    elif edits.reinterpreted and edits.changed(old.meaning, new.meaning):
        yield change("expression-changed", subject, "written as before, but can give other results")


def _edited_functions(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Looks at those of both sides: another is called only if one of them changed too."""
    before, after = (dict(entry.partition(" ")[::2] for entry in side) for side in (old, new))
    return [name for name, digest in before.items() if after.get(name, digest) != digest]
