"""The one place where users' text becomes literals, docstrings and comments."""

import json
import math
import re

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _visible(char: str) -> str:
    # Which characters `str.isprintable` accepts varies with Python's Unicode version.
    code = ord(char)
    hidden = (
        code < 0x20
        or 0x7F <= code <= 0xA0
        or 0x200B <= code <= 0x200F
        or 0x2028 <= code <= 0x202F
        or 0x2060 <= code <= 0x206F
        or 0xD800 <= code <= 0xDFFF
        or code in (0x061C, 0xFEFF, 0xFFFE, 0xFFFF)
    )
    if not hidden:
        return char
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def string_body(text: str, quote: str = '"') -> str:
    """What stands between the quotes of a string literal."""
    if text.isascii() and text.isprintable() and "\\" not in text and not (quote and quote in text):
        return text
    return "".join(
        f"\\{char}" if char == quote else _ESCAPES.get(char) or _visible(char) for char in text
    )


def literal(value: object) -> str:
    """Python source for a constant, or for lists, tuples and dicts of constants."""
    match value:
        case str():
            quote = "'" if '"' in value and "'" not in value else '"'
            return quote + string_body(value, quote) + quote
        case float() if not math.isfinite(value):
            return f'float("{value}")'
        case None | bool() | int() | float() | bytes():
            return repr(value)
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
        case dict():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    raise TypeError(f"{type(value).__name__} has no literal")


def docstring(text: str, indent: int = 0) -> str:
    """A docstring, with its quotes; lines after the first are indented by `indent` spaces."""
    lines = [string_body(line.rstrip(), quote="") for line in text.strip().split("\n")]
    body = "\n".join(lines).replace('"""', '""\\"')
    if len(lines) == 1:
        return f'"""{body} """' if body.endswith('"') else f'"""{body}"""'
    first, *rest = f'"""{body}\n"""'.split("\n")
    return "\n".join([first, *(" " * indent + line if line else "" for line in rest)])


def comment(text: str) -> str:
    """`text` on one line, safe to follow a `#`."""
    return "".join(_visible(char) for char in " ".join(text.split()))


def toml(value: object) -> str:
    """TOML for a string, a whole number or a boolean, or for lists and tables of them."""
    match value:
        case str() | int():
            return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
        case list():
            return f"[{', '.join(map(toml, value))}]"
        case dict():
            return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    raise TypeError(f"{type(value).__name__} is not written as TOML")


def markdown(text: str) -> str:
    """`text` on one line, safe in a Markdown paragraph or table cell."""
    return re.sub(r"[\\|<\[*]|^#", r"\\\g<0>", " ".join(text.split()))
