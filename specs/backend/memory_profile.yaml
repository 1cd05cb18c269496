tool: memory_profile
doc: Each allocator's memory over time, and what it held at its peak.
meta: {hosts: one}
