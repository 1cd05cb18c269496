"""What the gate makes of comparisons."""

from collections.abc import Iterator, Sequence
from typing import Literal

from ..runtime.outputs.markup import counted
from .comparison import Comparison
from .comparison_formats import complaint
from .heading import Verdict

Finding = tuple[Literal["error", "warning"], str]


def findings(comparisons: Sequence[Comparison], fail_above: float | None) -> Iterator[Finding]:
    """The gate fails if any of them is an error."""
    uneven = [each for each in comparisons if each.is_uneven]
    for old, new in dict.fromkeys(each.files for each in uneven):
        names = (f"{each.value.id} of {each.table}" for each in uneven if each.files == (old, new))
        sizes = f"this compares {counted(old, 'file')} with {new:,}"
        text = f"{sizes}; an input's files are added up for {', '.join(dict.fromkeys(names))}"
        if fail_above is None:
            yield "warning", text
        else:
            advice = "give both inputs as many files, or compare only values that are not summed"
            yield "error", f"{text}, so the gate cannot judge; {advice}"
    if fail_above is None:
        return
    if all(each.total.new is None for each in comparisons):
        yield "error", "the new input has no numbers to compare, so it cannot pass"
        return
    for each in comparisons:
        if each.fails(fail_above) and not each.is_uneven:
            yield "error", complaint(each, fail_above)
        elif each.total.new is None and each.total.old is not None:
            yield "warning", f"the new input has no {each.value.id} in {each.name}"
        elif each.extra and each.total.new is not None:
            yield "warning", f"the old input has no {each.value.id} in {each.name}"


def verdict_of(found: Sequence[Finding], fail_above: float | None) -> Verdict | None:
    if fail_above is None:
        return None
    if errors := [text for level, text in found if level == "error"]:
        return Verdict(False, "The gate failed", errors)
    return Verdict(True, "The gate passed", [f"No total grew by more than {fail_above:g}%."])
