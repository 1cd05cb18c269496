"""Parses YAML, and names the traps that it sets for expressions."""

import re

import yaml

from prototab.compiler.spec.nodes import Entries, Items, Node, Scalar, Span, whole_characters
from prototab.schemas.diagnostics import Faults, fault

_MOST_NODES = 200_000
_REPORTED = "!!reported"
_STANDARD_TAGS = "tag:yaml.org,2002:"
_ENTRY = re.compile(r"""\s*(?:- )*(?:"[^"]*"|'[^']*'|[^\s#"'{\[][^:]*): +(?P<value>\S.*)""")
QUOTE_IT = "put quotes around the whole value"
_UNBRACE = "take the braces away, and give each key a line of its own"


def parse_yaml(path: str, text: str, faults: Faults) -> Node | None:
    """None for an empty file. Faults that leave the rest readable go to `faults`."""
    while True:
        try:
            root = yaml.compose(text, Loader=yaml.BaseLoader)
            if root is None or root.start_mark.index == root.end_mark.index:
                return None
            return _Converter(path, text, faults).convert(root)
        except yaml.MarkedYAMLError as error:
            text = _report_and_mend(path, text, error, faults)
        except yaml.reader.ReaderError as error:
            position = Span(path, text, error.position, error.position).position()
            raise fault(position, f"YAML allows no character U+{error.character:04X}") from None
        except RecursionError:
            start = Span(path, text, 0, 0).position()
            raise fault(start, "the YAML nests too deeply, or an alias holds itself") from None


def _report_and_mend(path: str, text: str, error: yaml.MarkedYAMLError, faults: Faults) -> str:
    """Blanks the value that fell into a trap, so that the rest of the file can be checked."""
    index = error.problem_mark.index if error.problem_mark else 0
    position = Span(path, text, index, index).position()
    message = f"invalid YAML: {error.problem}"
    if "single document" in (error.context or ""):
        raise fault(position, "a spec is one YAML document", "give each tool a file of its own")
    if text[index : index + 1] == "\t":
        raise fault(position, "YAML allows no tab here", "use spaces")
    if pasted := re.search(r"(?m)^ *(?:[\w-]+:)?(\xa0)", text):
        position = Span(path, text, *pasted.span(1)).position()
        raise fault(position, "YAML does not take a no-break space for a space", "type it anew")
    suspects = [index]
    if error.context_mark and "block mapping" not in (error.context or ""):
        suspects.append(error.context_mark.index)
    for suspect in suspects:
        start = text.rfind("\n", 0, suspect) + 1
        end = suspect + len(text[suspect:].partition("\n")[0])
        entry = _ENTRY.match(text, start, end)
        if entry and suspect >= entry.start("value") and (trap := _trap(entry["value"])):
            faults.add(Span(path, text, suspect, suspect).position(), message, trap)
            return text[: entry.start("value")] + _REPORTED + text[end:]
    raise fault(position, message, "check the indentation, and quote values that hold `: `")


def _trap(value: str) -> str:
    if value[0] in "\"'":
        return (
            "YAML ends a value that starts with a quote at the closing quote: put the other kind"
            " of quotes around the whole value"
        )
    if re.match(r"\{\s*\w+: ", value):
        if " #" in value and not value.partition(" #")[0].rstrip().endswith("}"):
            return "in YAML, ` #` starts a comment: put quotes around the value that holds it"
        return (
            "inside `{...}`, YAML reads commas, brackets, `: ` and a leading quote as its own:"
            f" {_UNBRACE}"
        )
    if re.match(r"\[(.*,)?\s*\*[^\]]*\]\s*$", value):
        return "in YAML, an item cannot start with `*`: put quotes around each item"
    if value[0] in "[{":
        return f"in YAML, a leading `{value[0]}` starts a list or a mapping: {QUOTE_IT}"
    if value[0] in "%@`*&|>?,-":
        return f"in YAML, a value cannot start with `{value[0]}`: {QUOTE_IT}"
    if ": " in value or value.endswith(":"):
        return f"in YAML, `: ` starts a mapping: {QUOTE_IT}"
    return ""


class _Converter:
    def __init__(self, path: str, text: str, faults: Faults) -> None:
        self._path, self._text, self._faults = path, text, faults
        self._count = 0

    def convert(self, node: yaml.Node) -> Node:
        span = self._span(node)
        self._count += 1
        if self._count > _MOST_NODES:
            raise fault(span.position(), f"the spec has over {_MOST_NODES:,} values")
        if not node.tag.startswith(_STANDARD_TAGS):
            hint = f"in YAML, a leading `!` starts a tag: write `not`, or {QUOTE_IT}"
            self._faults.add(span.position(), f"unknown tag `{node.tag}`", hint)
            return Scalar("", span, reported=True)
        if isinstance(node, yaml.ScalarNode):
            if (text := whole_characters(node.value)) is None:
                self._faults.add(span.position(), "an escape here is half of a character")
                return Scalar("", span, reported=True)
            return Scalar(text, span, node.style or "", node.tag.endswith(":reported"))
        if isinstance(node, yaml.MappingNode):
            return self._entries(node)
        items = Items(self.convert(item) for item in node.value)
        items.span = span
        return items

    def _span(self, node: yaml.Node) -> Span:
        return Span(self._path, self._text, node.start_mark.index, node.end_mark.index)

    def _entries(self, node: yaml.MappingNode) -> Entries:
        entries = Entries()
        entries.span = self._span(node)
        written: dict[str, Scalar] = {}
        last: Scalar | None = None
        for key_node, value_node in node.value:
            key, value = self.convert(key_node), self.convert(value_node)
            if not isinstance(key, Scalar):
                self._faults.add(key.span.position(), "a key must be text", QUOTE_IT)
            elif node.flow_style and last and value == "" and value.span.end == key.span.end:
                self._report_comma(entries, last)
            elif key in written:
                first = written[key].position.line
                self._faults.add(key.position, f"duplicate key `{key}`", f"first on line {first}")
            elif key == "<<" and not key.style:
                self._merge(entries, value)
            else:
                written[key] = last = key
                entries[key] = value
        return entries

    def _report_comma(self, entries: Entries, key: Scalar) -> None:
        span = entries[key].span
        self._faults.add(
            span.position(span.end),
            f"this comma cuts the value of `{key}` short",
            f"inside `{{...}}`, YAML ends a value at a comma: {_UNBRACE}",
        )
        entries[key] = Scalar("", span, reported=True)

    def _merge(self, entries: Entries, value: Node) -> None:
        for merged in value if isinstance(value, Items) else [value]:
            if not isinstance(merged, Entries):
                self._faults.add(merged.span.position(), "`<<` merges only mappings")
                continue
            for key, item in merged.items():
                entries.setdefault(key, item)
