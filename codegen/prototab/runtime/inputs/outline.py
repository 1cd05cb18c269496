"""The names in JSON or text format, and how well a message accounts for them.

That is far quicker than parsing, and needs only the start of the text.
"""

import re
from typing import Any

from ..descriptors import is_map
from .decoding import encoding_of, to_utf8
from .field_names import field_named

FREE_FORM = frozenset(f"google.protobuf.{n}" for n in ("Any", "ListValue", "Struct", "Value"))
# No line of text format starts like the second. What stands before it is then a bad record.
JSON = re.compile(r'\A[\s\x1e]*(\{|\[\s*[{\]])|^(\[\s*)?\{\s*"', re.MULTILINE)
_TOKEN = re.compile(
    r"""(?:"([^"\\\n]*(?:\\.[^"\\\n]*)*)"?|(\[[\w./]+\]|\w+))(\s*[:{<])?"""
    r"""|'(?:\\.|[^'\\\n])*'|#.*|[{}<>]|(?P<control>[\x00-\x08\x0e-\x1d\x1f])"""
    # People and programs write none of these, and in a binary message each is a length or a tag.
    r"""|(?P<odd>\r(?!\n|\Z)|[^ \t\r\n\x1e\ufeff:,;\[\].+-])"""
)
_BLANK = re.compile(r"#.*|[\s\ufeff]+")


class _Name:
    def __init__(self) -> None:
        self.size = 0
        """How many characters it and its values take, without the names inside."""
        self.inner: dict[str, _Name] = {}

    def total(self) -> int:
        return sum(name.size for name in _all(self))


def _all(name: _Name) -> list[_Name]:
    for each in (found := [name]):
        found += each.inner.values()
    return found


class Outline:
    def __init__(self, raw: bytes) -> None:
        text = to_utf8(raw, "replace").decode(errors="replace")
        self.scale = len(raw) / (len(text) or 1)
        self.is_json = JSON.search(text) is not None and encoding_of(raw) is not None
        self.odd = 0
        """Characters that are no part of a name, a value or a comment."""
        self._root = current = _Name()
        levels, keys = [self._root], [self._root]
        at = 0
        for token in _TOKEN.finditer(text):
            current.size, at = current.size + token.start() - at, token.start()
            # In JSON, a bare word before a brace is a stray line, and no name.
            if token[3] and not (self.is_json and token[2]):
                current = keys[-1] = levels[-1].inner.setdefault(
                    token[1] or token[2] or "", _Name()
                )
            elif token.lastgroup == "control":
                self.odd += len(text) - at
                return
            elif token.lastgroup == "odd" or (current is self._root and token.lastindex):
                self.odd += len(token[0])
            if token[0][-1] in "{<" and (token[3] or len(token[0]) == 1):
                levels.append(keys[-1])
                keys.append(keys[-1])
            elif token[0] in "}>" and len(levels) > 1:
                levels.pop()
                keys.pop()
        current.size += len(text) - at
        if self.is_empty and not self.is_json:
            # With no name, brackets and punctuation belong to nothing.
            self.odd = len(_BLANK.sub("", text))

    @property
    def is_empty(self) -> bool:
        return not (self._root.inner or self.odd)

    def fit(self, root: Any) -> tuple[int, int, int]:
        """How many names it knows, the size of those it does not, and of what it takes unseen."""
        known = unknown = unseen = 0
        for message, level in (pending := [(root, self._root)]):
            for key, name in level.inner.items():
                if (field := field_named(message, key)) is None:
                    unknown += name.total()
                    continue
                known += 1
                inner = field.message_type
                if inner and not is_map(field) and inner.full_name not in FREE_FORM:
                    pending.append((inner, name))
                else:
                    unseen += name.total() - name.size
        return known, unknown, unseen
