"""Counts what an input has that its tables do not show, and says so once."""

from collections import Counter
from collections.abc import Collection

from ..errors import Note
from .audit import Findings
from .decoding import printable
from .request import Request

_NAMED = 8


class Omissions:
    """Of one pass over the input."""

    def __init__(self, request: Request) -> None:
        self.nulls = 0
        self.other_records: Counter[str] = Counter()
        self._request = request
        self._found = Findings()
        self._size = 0

    def add(self, findings: Findings, size: int, is_text: bool = False) -> None:
        foreign = self._request.feed.inferred.foreign if self._request.feed.inferred else {}
        for message, name in findings.unknown if foreign else ():
            if other := foreign.get((message.full_name, name)):
                raise ValueError(f"the record is a {other}")
        self._size += size
        for field, value in findings.enum_values:
            self._request.warn_of_enum_value(field, value)
        # In binary, an unknown field cannot be what a spec's column meant.
        if is_text or self._request.feed.inferred:
            self._found.add(findings)

    def report_of(self, findings: Findings, size: int) -> None:
        """For an input that is one binary message."""
        self.add(findings, size)
        self.report()

    def others(self) -> str:
        return _listed([f"{count:,} of {name}" for name, count in self.other_records.most_common()])

    def report(self, is_complete: bool = True) -> None:
        warn, part = self._request.warn, "" if is_complete else " so far"
        if not is_complete and self._request.has_reported:
            return
        if unknown := self._found.unknown:
            # The commonest first. The engine and Python meet them in different orders.
            named = sorted(
                (-count, message.full_name, isinstance(name, str), name)
                for (message, name), count in unknown.items()
            )
            fields = [
                f"{message}.{printable(str(name))} ({_counted(-less, 'time')})"
                for less, message, _, name in named
            ]
            share = min(self._found.unknown_bytes / self._size, 1)
            warn(
                f"left out {_counted(len(fields), 'field')} that the schema lacks, with"
                f" {f'{share:.0%}' if share >= 0.01 else 'under 1%'} of the bytes{part}:"
                f" {_listed(fields)}"
            )
        for name in self._request.feed.inferred.read_too if self._request.feed.inferred else ():
            del self.other_records[name]
        if self.other_records:
            count = _counted(self.other_records.total(), "record")
            warn(Note(f"passed over {count} of other messages{part}: {self.others()}"))
        if self.nulls:
            warn(f"passed over {_counted(self.nulls, 'null value')} among the records{part}")
        self._request.has_reported = True


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(items: Collection[str]) -> str:
    more = f" and {len(items) - _NAMED:,} more" if len(items) > _NAMED else ""
    return ", ".join(list(items)[:_NAMED]) + more
