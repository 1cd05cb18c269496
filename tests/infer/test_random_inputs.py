"""A file of any layers gives its own records or an error, whichever messages resemble its own."""

from support.trials import trials


def test_random_files():
    counts, failures = trials(range(16))
    assert counts["right"] > 250 and counts["damage told"] > 15
    assert not counts["wrong"] and counts["refused"] < counts["sound"] / 100, failures
