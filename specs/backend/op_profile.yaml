tool: op_profile
doc: A tree of HLO ops, with their share of time and of the hardware's peak.
meta: {hosts: each}
