"""Faults in the user's input: where they are, what is wrong, and what to try."""

import difflib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace


@dataclass(frozen=True, order=True)
class Position:
    """A place in a file. The path is relative to the project; lines and columns count from 1."""

    path: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Diagnostic:
    """One fault. Only a fault that belongs to no file lacks a position."""

    position: Position | None
    message: str
    hint: str = ""


class UserError(Exception):
    """One or more faults, without repeats and in file order."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics = tuple(
            sorted(dict.fromkeys(diagnostics), key=lambda fault: fault.position or Position(""))
        )
        super().__init__("\n".join(fault.message for fault in self.diagnostics))

    def moved(self, locate: Callable[[str], str]) -> "UserError":
        """The same faults under other paths: for files that are not the current project's."""
        return type(self)(
            *(
                replace(each, position=replace(each.position, path=locate(each.position.path)))
                if each.position
                else each
                for each in self.diagnostics
            )
        )


class NoSuchTool(UserError):
    """A project lacks the tool that was named, which may yet be a known format's or a package's."""


@contextmanager
def relocating(locate: Callable[[str], str]) -> Iterator[None]:
    """Raises the faults of the block under other paths."""
    try:
        yield
    except UserError as error:
        raise error.moved(locate) from None


def fault(position: Position | None, message: str, hint: str = "") -> UserError:
    """An error that holds one fault."""
    return UserError(Diagnostic(position, message, hint))


class Faults:
    """Gathers faults, so that one run reports them all."""

    def __init__(self) -> None:
        self._found: list[Diagnostic] = []
        self._warnings: dict[Diagnostic, None] = {}

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return UserError(*self._warnings).diagnostics

    @property
    def found(self) -> Sequence[Diagnostic]:
        return self._found

    def warn(self, position: Position, message: str, hint: str = "") -> None:
        self._warnings[Diagnostic(position, message, hint)] = None

    def extend(self, error: UserError) -> None:
        self._found.extend(error.diagnostics)

    def add(self, position: Position | None, message: str, hint: str = "") -> None:
        self._found.append(Diagnostic(position, message, hint))

    def add_hint(self, chosen: Collection[Diagnostic], hint: str) -> None:
        """Adds to the hints of faults that have been found."""
        for at, each in enumerate(self._found):
            if each in chosen:
                self._found[at] = replace(each, hint=f"{each.hint}; {hint}" if each.hint else hint)

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Records the faults that the block raises, and carries on after it."""
        try:
            yield
        except UserError as error:
            self.extend(error)

    def raise_any(self) -> None:
        if self._found:
            raise UserError(*self._found)


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that `name` may be a misspelling of."""
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[near[0]] if near else None


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    near = nearest(name, valid)
    return "" if near is None else f"did you mean `{near}`?"


def suggest(name: str, valid: Iterable[str]) -> str:
    """A hint with the valid name nearest to `name`, or else with the first few of them."""
    names = list(dict.fromkeys(valid))
    shown = ", ".join(f"`{candidate}`" for candidate in names[:8])
    choices = f"choose from {shown}{', ...' if len(names) > 8 else ''}" if names else ""
    return did_you_mean(name, names) or choices
