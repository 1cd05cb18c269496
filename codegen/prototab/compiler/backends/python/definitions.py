"""The private functions of a module. Each is written once, however many places need it."""

import re

from prototab.compiler.backends.python.names import ModuleNames

_NAME = re.compile("\0+")


def unnamed(wish: str) -> str:
    """Stands for a function's name in its code, until it is known to be new."""
    return "\0" * (len(wish) + 1)


class Definitions:
    def __init__(self, module: ModuleNames) -> None:
        self._module = module
        self._names: dict[str, str] = {}
        self.written: dict[object, str] = {}
        """The names of what has been defined, to spare writing it again."""

    def define(self, wish: str, code: str) -> str:
        """The name of the function with this code."""
        code = _NAME.sub("\0", code)
        if code not in self._names:
            self._names[code] = self._module.private(wish)
        return self._names[code]

    def code(self) -> list[str]:
        return [_NAME.sub(name, code) for code, name in self._names.items()]
