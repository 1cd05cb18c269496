"""Tells the records of a stream of several messages apart, by their headers or their keys."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from .audit import Audit
from .envelopes import Label
from .field_names import field_named, folded, folded_names

Index = tuple[int, ...] | int


def messages_in(holder: Any) -> Iterator[Any]:
    """Those of a file or a message, at any depth."""
    for message in _declared(holder):
        yield message
        yield from messages_in(message)


def _declared(holder: Any) -> list[Any]:
    is_file = hasattr(holder, "message_types_by_name")
    return list(holder.message_types_by_name.values() if is_file else holder.nested_types)


@lru_cache(maxsize=1024)
def message_at(file: Any, index: Index) -> Any:
    """None if the file has none there."""
    try:
        if isinstance(index, int):
            return sorted(messages_in(file), key=lambda message: message.full_name)[index]
        for step in index:
            file = _declared(file)[step]
    except IndexError:
        return None
    return file


def is_at(message: Any, index: Index | None) -> bool:
    return index is not None and message_at(message.file, index) == message


class Sorter:
    """Gives a record's message if it is one of those `wanted`, and otherwise what to call it."""

    def __init__(
        self,
        wanted: Sequence[Any],
        schema_ids: Mapping[str, str],
        sampled: Mapping[Label, Sequence[bytes]],
        others: Mapping[str, Collection[str]],
    ) -> None:
        """`others` has the folded names of the fields of further messages."""
        self._wanted, self._schema_ids, self._sampled = wanted, schema_ids, sampled
        self._others = others
        self._labels: dict[Label, Any] = {}
        self._keys: dict[tuple[str, ...], Any] = {}

    def by_label(self, label: Label, payload: bytes) -> Any:
        if label not in self._labels:
            found = self._named(label) or self._indexed(label, payload)
            taken = (seen for seen, message in self._labels.items() if message == found)
            if not (isinstance(found, str) or label.schema_id in self._schema_ids):
                if any(
                    s.place != label.place and s.schema_id not in self._schema_ids for s in taken
                ):
                    raise ValueError(
                        f"headers with two indexes seem to stand for {found.full_name}; say"
                        f" which is which with --schema-id {label.schema_id}=MESSAGE"
                    )
            self._labels[label] = found
        return self._labels[label]

    def _named(self, label: Label) -> Any:
        """An id with several indexes is that of a file, whose messages the index tells apart."""
        if (name := self._schema_ids.get(label.schema_id)) is None:
            return None
        seen = (*self._sampled, *self._labels)
        if any(other.schema_id == label.schema_id and other != label for other in seen):
            return None
        return next((m for m in self._wanted if f".{m.full_name}".endswith(f".{name}")), name)

    def _indexed(self, label: Label, payload: bytes) -> Any:
        first, *more = self._wanted
        there = [m for m in self._wanted if label.place is None or is_at(m, label.place)]
        if len(there) == 1:
            return there[0]
        named = None if label.place is None else message_at(first.file, label.place)
        # The schema at hand may declare its messages in another order than the registry's.
        if not more and {seen.place for seen in self._sampled} == {label.place}:
            records = [payload, *self._sampled.get(label, ())]
            if not named or _flaws(first, records) < _flaws(named, records):
                return first
        return (
            named.full_name
            if named
            else f"message {_spelt(label.place)} of schema {label.schema_id}"
        )

    def by_keys(self, value: Iterable[str]) -> Any:
        if (keys := tuple(value)) not in self._keys:
            if len(self._keys) > 4096:
                self._keys.clear()
            self._keys[keys] = self._with_keys(keys)
        return self._keys[keys]

    def _with_keys(self, keys: Sequence[str]) -> Any:
        known = [sum(field_named(m, key) is not None for key in keys) for m in self._wanted]
        best = [m for m, count in zip(self._wanted, known, strict=True) if count == max(known)]
        if max(known) < len(keys):
            names, own = set(map(folded, keys)), folded_names(best[0])
            siblings = {m.full_name: folded_names(m) for m in messages_in(best[0].file)}
            for name, theirs in {**self._others, **siblings}.items():
                # One that has all of the message's fields may be a later version of it.
                if names <= set(theirs) and not (own and own <= set(theirs)):
                    return name
        if len(best) > 1 and (max(known) or not keys):
            raise ValueError(f"the record may be a {' or a '.join(m.full_name for m in best)}")
        return best[0]


def _flaws(message: Any, records: Sequence[bytes]) -> tuple[int, int]:
    found = [Audit(message, record, len(record), True) for record in records]
    return sum(bool(audit.fault) for audit in found), sum(audit.unknown_bytes for audit in found)


def _spelt(index: Index | None) -> str:
    return ".".join(map(str, index)) if isinstance(index, tuple) else str(index)
