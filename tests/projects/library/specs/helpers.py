"""Reads the desk's log, whose lines are `title: days`."""

from collections.abc import Iterator
from typing import NamedTuple

from .protos.catalogue_pb2 import Loan


class Total(NamedTuple):
    loan: Loan
    days: int


def read_loans(log: bytes) -> Iterator[Loan]:
    for line in log.decode().splitlines():
        title, _, days = line.rpartition(": ")
        if not days.isdigit():
            raise ValueError(f"no days in {line!r}")
        yield Loan(title=title, days=int(days))


def running_totals(loans: list[Loan]) -> Iterator[Total]:
    days = 0
    for loan in loans:
        days += loan.days
        yield Total(loan, days)


def fine(days: int, grace: int = 1, rate: float = 1.0) -> float:
    return max(days - grace, 0) * rate
