"""From a spec to a converter: `spec`, `check`, `plan`, and then a back end."""

MOST_LOOPS = 12
"""Of a table. Python nests at most 20 blocks in a function."""
