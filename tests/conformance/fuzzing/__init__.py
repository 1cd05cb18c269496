"""A fuzzer of the engine's real module. `test_native_fuzz.py` builds that with sanitizers and runs it.

Real conversions (`workloads`) are run once, and their calls of the module recorded (`calls`). These are
replayed with any argument mutated (`mutations`), so a new function of the module needs nothing here but
a workload that reaches it. A mutant that takes a new path through the engine is kept (`hooks.cc`).
"""
