"""A slow, plain reading of docs/specs.md and docs/expressions.md, with no planning.

It shares no code with the compiler and infers no types. Where a type decides a value, the text
says so: `FLOAT(x)` stands where an int or a 32-bit float becomes a float.
"""
