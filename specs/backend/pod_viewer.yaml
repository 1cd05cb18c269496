tool: pod_viewer
doc: The steps of all cores, side by side.
meta: {hosts: only_all}
