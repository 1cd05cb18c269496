"""The test of random files, at length.

PROTOTAB_TRIALS=2100 gives it 50,000. One of those fails: 16 cut bytes that are also a sound file.
"""

import os

from support.trials import trials


def test_many_random_files():
    counts, failures = trials(range(int(os.environ.get("PROTOTAB_TRIALS", 300))))
    print(counts)
    assert not counts["wrong"], [each for each in failures if each[0] == "wrong"]
    assert 100 * counts["refused"] < counts["sound"], failures
