"""Tables with no spec: one is made from the schema, and compiled as any other.

A repeated conversion imports nothing of the compiler, so the modules that need it are loaded late.
"""
