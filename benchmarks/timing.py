"""Runs rivals in turn, and prints medians with their range."""

import gc
import statistics
import time
from collections.abc import Callable, Sequence


def cpu_seconds(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def in_turn(rivals: Sequence[Callable[[], float]], rounds: int) -> list[list[float]]:
    """Each rival's measurements. Taking turns spreads the machine's moods over all of them."""
    runs = [[measure() for measure in rivals] for _ in range(rounds)]
    return [list(column) for column in zip(*runs, strict=True)]


def spread(values: Sequence[float], unit: str) -> str:
    return f"{statistics.median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]


def report(work: str, ours: Sequence[float], theirs: Sequence[float], unit: str = "s") -> None:
    sides = f"{statistics.median(ours):.3f} against {statistics.median(theirs):.3f} {unit}"
    print(f"  {work:<34} {sides:<28} {spread(ratios(theirs, ours), 'x')}", flush=True)
