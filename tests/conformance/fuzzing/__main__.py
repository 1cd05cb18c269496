"""Usage: python -m conformance.fuzzing COUNT SEED. Prints what it did as JSON, or else the fault."""

import ctypes
import gc
import json
import os
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from random import Random
from unittest import mock

import prototab_native as engine

from conformance.fuzzing.calls import FUNCTIONS, Recorder, leaves, replay
from conformance.fuzzing.mutations import Mutator, Seed
from conformance.fuzzing.workloads import long_streams, workloads
from prototab.runtime.engine.checker import Checker
from support.native import eager_threads, engine_off

_COMPARED_SHARE = 0.004
"""Of the mutants, those that are whole inputs, converted with the engine and without."""
_PARSED_SHARE = 0.2
"""And those that are records, which protobuf must parse if the engine's check passes them."""
_PREPARING = {"schema", "plan", "start", "new_shelf", "with_shelf"}
"""Most cases call these."""
_STEPS = 300_000
_NO_BUDGET = -1


class Fuzzer:
    def __init__(self, seed):
        self._chance = Random(seed)
        self._mutator = Mutator(self._chance)
        self._workloads = list(workloads(self._chance))
        # By each function that they call, so that each part of the engine gets its share.
        self._seeds = defaultdict(list)
        self._records = []
        self._latest, self._is_replaying = [], False
        self.tried, self.taken = Counter(), Counter(dict.fromkeys(FUNCTIONS, 0))
        signal.signal(signal.SIGALRM, self._interrupt)

    def record(self):
        recorder, cases = Recorder(), []
        for workload in self._workloads:
            content = workload.content(records := workload.draw())
            self._records += [(workload.message, r) for r in records if workload.message]
            self._latest = [workload.name, content]
            with recorder.recording(cases):
                workload.outcome(content)
        with recorder.recording(cases):  # Only a long stream would get there.
            for message, record in self._chance.sample(self._records, 20):
                self._check(message, record)
        for case in (case for case in cases if any(call.arguments for call in case)):
            self._mutator.learn(case)
            self._replay(case, Counter(), is_kept=True)
        gc.freeze()

    def step(self):
        chance = self._chance
        if (lot := chance.random()) < _COMPARED_SHARE:
            return self._compare(chance.choice(self._workloads))
        if lot > 1 - _PARSED_SHARE:
            message, record = chance.choice(self._records)
            return self._check(message, self._mutator.data(record, damage=0.2))
        seeds = self._seeds[chance.choice(list(self._seeds))]
        seed = min(chance.choices(seeds, k=4), key=attrgetter("steps"))
        case, kind = self._mutator.mutant(seed)
        self.tried[kind] += 1
        self._replay(case, self.taken)

    def use_threads(self):
        for convert in long_streams(self._chance):
            self._latest, written = [convert], []
            for threads in "1", "4":
                with mock.patch.dict(os.environ, PROTOTAB_THREADS=threads), eager_threads():
                    written.append(convert())
            assert written[0] == written[1], written
            self.tried["long streams in threads"] += 1

    def report(self):
        print("It was trying:", *self._latest, sep="\n", file=sys.stderr, flush=True)

    def _compare(self, workload):
        chance, records = self._chance, workload.draw()
        for _ in range(chance.choice([0, 1, 1, 1, 2, 3])):
            at = chance.randrange(len(records))
            records[at] = self._mutator.data(records[at], damage=0.1)
        content = workload.content(records)
        if chance.random() < 0.05:
            content = self._mutator.data(content, damage=1)
        self._latest = [workload.name, content]
        with engine_off():
            expected = workload.outcome(content)
        found = workload.outcome(engine._fence(content))
        assert found == expected, f"the engine gives\n{found}\nand Python\n{expected}"
        self.tried["inputs compared with Python"] += 1

    def _check(self, message, record):
        self._latest = [message, record]
        if seen := _checker(message).inspect([engine._fence(record)]):
            size = (parsed := message.FromString(record)).ByteSize()
            parsed.DiscardUnknownFields()
            assert seen.findings.unknown or parsed.ByteSize() == size, "it missed an unknown field"
            for field, value in parsed.ListFields():
                if field.message_type and isinstance(value, Sequence):
                    assert engine.count_items((record,), field.number) == len(value)
        self.tried["records checked against protobuf"] += 1

    def _replay(self, case, taken, is_kept=False):
        """A mutant is kept if it is new, and the engine has taken all of its calls."""
        self._latest, is_whole = case, False
        engine._restart(_STEPS)
        try:
            self._is_replaying = True
            is_whole = replay(case, taken)
            self._is_replaying = False
        except _Interrupt:
            pass
        steps, new_edges = engine._restart(_NO_BUDGET)
        if is_kept or (is_whole and new_edges and steps < _STEPS):
            seed = Seed(case, steps)
            if not any(any(leaves(call.arguments)) for call in case):
                return  # It has nothing left to change.
            for name in dict.fromkeys(call.name for call in case if call.name not in _PREPARING):
                self._seeds[name].append(seed)

    def _interrupt(self, *_):
        if self._is_replaying:
            self._is_replaying = False
            raise _Interrupt


@cache
def _checker(message):
    return Checker(engine, message.DESCRIPTOR)


class _Interrupt(BaseException):
    pass


def main(count, seed):
    fuzzer = Fuzzer(seed)
    on_death = ctypes.CFUNCTYPE(None)(fuzzer.report)
    ctypes.CDLL(None).__sanitizer_set_death_callback(on_death)
    try:
        fuzzer.record()
        fuzzer.use_threads()
        started = time.process_time()
        for _ in range(count):
            fuzzer.step()
    except Exception:
        fuzzer.report()
        raise
    seconds = {"to start": round(started), "to fuzz": round(time.process_time() - started)}
    print(json.dumps({"tried": fuzzer.tried, "taken": fuzzer.taken, "CPU seconds": seconds}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
